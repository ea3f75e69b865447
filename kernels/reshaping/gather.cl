// SPDX-License-Identifier: GPL-3.0-or-later
// Every operation that only moves items. UNIT is the widest type that divides them.
//
// A row of work-items makes one output port, piece by piece; a piece is `width` units that stay
// together. After `zeros` pieces of nothing, pieces come in groups of `group`, of which the first
// has `phase` pieces behind it already. The steps are in units of the input buffer.

kernel void gather(global const UNIT* restrict in, global UNIT* restrict out, uint out_pitch,
                   uint count, uint width, uint zeros, uint phase, uint group, uint first,
                   uint group_step, uint piece_step, uint port_step, uint gap_at, uint gap)
{
    const uint i = get_global_id(0);
    const uint port = get_global_id(1);
    if (i >= count) {
        return;
    }
    const uint piece = i / width;
    UNIT value = 0;
    if (piece >= zeros) {
        const uint groups = (piece - zeros + phase) / group;
        const uint within = piece - zeros + phase - groups * group;
        value = in[first + port * port_step + groups * group_step + within * piece_step +
                   (within >= gap_at ? gap : 0) + (i - piece * width)];
    }
    out[port * out_pitch + i] = value;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Every operation that only moves items. UNIT is the widest type that divides them.
//
// A row of work-items makes one output port, piece by piece; a piece is `width` units that stay
// together. After `zeros` pieces of nothing, pieces come in groups of `group`, of which the first
// has `phase` pieces behind it already. The steps are in units of the input buffer.
//
// A work-item makes a RUN of units, which spares a CPU most of the divisions.

kernel void gather(global const UNIT* restrict in, global UNIT* restrict out, uint out_pitch,
                   uint count, uint width, uint zeros, uint phase, uint group, uint first,
                   uint group_step, uint piece_step, uint port_step, uint gap_at, uint gap)
{
    const uint start = get_global_id(0) * RUN;
    const uint port = get_global_id(1);
    uint piece = start / width;
    uint unit = start - piece * width;
    uint groups = (max(piece, zeros) - zeros + phase) / group;
    uint within = max(piece, zeros) - zeros + phase - groups * group;
    for (uint i = start; i - start < RUN && i < count; ++i) {
        UNIT value = 0;
        if (piece >= zeros) {
            value = in[first + port * port_step + groups * group_step + within * piece_step +
                       (within >= gap_at ? gap : 0) + unit];
        }
        out[port * out_pitch + i] = value;
        if (++unit == width) {
            unit = 0;
            if (piece++ >= zeros && ++within == group) {
                within = 0;
                ++groups;
            }
        }
    }
}

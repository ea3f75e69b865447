// SPDX-License-Identifier: GPL-3.0-or-later
// Samples as a file holds them, to complex floats. A row of work-items makes one output port.

kernel void unpack(global const uchar* restrict in, global const uint* restrict channels,
                   global float2* restrict out, uint pitch, uint count, float zero, float scale)
{
    const uint i = get_global_id(0);
    const uint port = get_global_id(1);
    if (i >= count) {
        return;
    }
    out[port * pitch + i] = unpacked(in, i, CHANNELS > 1 ? channels[port] : 0, zero, scale);
}

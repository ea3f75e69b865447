// SPDX-License-Identifier: GPL-3.0-or-later
// The windowed means of some frames, from which lib/detection/dc_offset.h finds a receiver's offset.

// The frames are spread by the golden ratio, so that no carrier turns in step with them.
kernel void frame_means(global const uchar* restrict in, uint channel, float zero, float scale,
                        global const float* restrict window, uint size, uint last_start,
                        global float2* restrict means)
{
    const uint probe = get_global_id(0);
    if (probe >= PROBES) {
        return;
    }
    const uint first = mul_hi(probe * 2654435769U, last_start);
    const float2 rough = unpacked(in, first, channel, zero, scale); // It keeps the sum's digits.
    float2 sum = 0;
    for (uint i = 0; i < size; ++i) {
        sum += (unpacked(in, first + i, channel, zero, scale) - rough) * window[i];
    }
    means[probe] = rough + sum * M_SQRT2_F;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// A receiver's DC offset, as the median of the windowed means of some frames. A burst at the centre
// frequency hardly moves that.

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

// The value that as many come before as after is the median. A work-item tries one of each part.
kernel void median_of_means(global const float* restrict means, global float* restrict offset)
{
    const uint own = get_global_id(0);
    if (own >= 2 * PROBES) {
        return;
    }
    uint before = 0;
    for (uint other = own % 2; other < 2 * PROBES; other += 2) {
        before += means[other] < means[own] || (means[other] == means[own] && other < own);
    }
    if (before == PROBES / 2) {
        offset[own % 2] = means[own];
    }
}

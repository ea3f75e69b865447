// SPDX-License-Identifier: GPL-3.0-or-later
// Divides each sample by the largest envelope among the `length` samples from it on.
//
// The input is cut into chunks no longer than that window. A window is then the end of one chunk,
// some whole ones, and the start of another. `peaks` has, for each sample, the largest envelope from
// its chunk's start up to it, and from it to its chunk's end.

// Within 8% of the magnitude. A NaN does not count.
INLINE float envelope(float2 x)
{
    const float2 parts = fabs(x);
    return larger_part_bits(x) > INFINITY_BITS
               ? 0
               : fmax(parts.x, parts.y) + 0.4f * fmin(parts.x, parts.y);
}

kernel void chunk_peaks(global const float2* restrict in, uint available, uint chunk,
                        global float* restrict peaks)
{
    const uint first = get_global_id(0) * chunk;
    const uint end = min(first + chunk, available);
    float rising = 0;
    float falling = 0;
    for (uint i = first; i < end; ++i) {
        const uint mirror = first + end - 1 - i;
        peaks[2 * i] = rising = fmax(rising, envelope(in[i]));
        peaks[2 * mirror + 1] = falling = fmax(falling, envelope(in[mirror]));
    }
}

kernel void divide_by_peak(global const float2* restrict in, uint count, uint chunk,
                           global const float* restrict peaks, uint length, float reference,
                           global float2* restrict out)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    const uint last = i + length - 1;
    float peak = fmax(fmax(peaks[2 * i + 1], peaks[2 * last]), 1e-4f);
    for (uint start = (i | (chunk - 1)) + 1; start + chunk <= last; start += chunk) {
        peak = fmax(peak, peaks[2 * start + 1]);
    }
    out[i] = in[i] * (reference / peak);
}

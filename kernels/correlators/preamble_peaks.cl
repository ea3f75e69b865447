// SPDX-License-Identifier: GPL-3.0-or-later
// Outputs the input, delayed by the preamble's `length`, and the correlation. It also lists the
// outputs at which the correlation's power is above the threshold.
//
// `correlation` begins one item before the first output, and ends one after the last.

typedef struct {
    uint output;
    float powers[3]; // Before, at and after it
    float2 value;
    float largest; // The input's peak magnitude over the preamble that ends here
    float unused;
} candidate;

// The first slot of `found` holds the number of candidates, and they follow it. `next_found` is
// cleared for the next launch.
kernel void preamble_peaks(global const float2* restrict in, global const float2* restrict correlation,
                           uint count, uint length, float threshold, global float2* restrict out,
                           uint pitch, global uint* restrict found, global uint* restrict next_found)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    if (i == 0) {
        *next_found = 0;
    }
    const float2 value = correlation[i + 1];
    out[i] = in[i];
    if (pitch > 0) {
        out[pitch + i] = value;
    }
    const float power = complex_power(value);
    if (!is_nan(power) && power > threshold) {
        const float after = complex_power(correlation[i + 2]);
        float largest = 0;
        for (uint k = 1; k <= length && !(after > power); ++k) {
            largest = fmax(largest, complex_power(in[i + k]));
        }
        global candidate* const entry = (global candidate*)found + 1 + atomic_inc(found);
        entry->output = i;
        vstore3((float3)(complex_power(correlation[i]), power, after), 0, entry->powers);
        entry->value = value;
        entry->largest = sqrt(largest);
    }
}

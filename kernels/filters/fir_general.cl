// SPDX-License-Identifier: GPL-3.0-or-later
// The kernels that serve every filter, so that no setter has to wait for a compiler. All that the
// fitted kernels have as defines is an argument here.
//
// Both are launched as rows of work-items, since PoCL would compile again for one long row.

INLINE uint item_number() { return get_global_id(1) * get_global_size(0) + get_global_id(0); }

// Moves taps up by `step` turns a sample. Value i of the result is tap number
// order.x + order.y * (i % order.z) + i / order.z, or zero if there is none.
kernel void fir_shift_taps(global const float2* taps, uint length, ulong step, float scale,
                           int4 order, global float2* out, uint first, uint count)
{
    const uint i = item_number();
    if (i < count) {
        const uint k = order.x + order.y * (i % order.z) + i / order.z;
        out[first + i] =
            k < length ? scale * complex_multiply(taps[k], phasor_of_turns(k * step)) : 0;
    }
}

// One work-item makes one output of one stream of one channel, as a plain sum. `widths` has the
// floats in an input and in an output. The other parameters are those of fir_direct.cl and
// fir_common.cl, but each channel's taps are complex, and in their natural order.
kernel void fir_general(global const float* in, global const float2* taps, uint length,
                        uint decimation, uint interpolation, uint offset, global float* out,
                        uint out_pitch, uint count, uint channels, uint2 widths, uint tuned,
                        global const ulong2* oscillators, ulong elapsed, uint vlen, uint out_step)
{
    const uint stream = item_number() % vlen;
    const uint output = item_number() / vlen % count;
    const uint channel = item_number() / vlen / count;
    if (channel >= channels) {
        return;
    }
    const ulong place = offset + (ulong)output * decimation;
    const uint newest = place / interpolation + length - 1;
    taps += channel * length * interpolation + (uint)(place % interpolation);

    float2 sum = 0;
    for (uint done = 0; done < length; done += 128) { // In blocks, or rounding would add up.
        float2 block = 0;
        for (uint k = done; k < min(length, done + 128); ++k) {
            const uint at = ((newest - k) * vlen + stream) * widths.x;
            const float2 x = (float2)(in[at], widths.x == 2 ? in[at + 1] : 0);
            block += complex_multiply(x, taps[k * interpolation]);
        }
        sum += block;
    }
    if (tuned) {
        const ulong2 oscillator = oscillators[channel];
        sum = complex_multiply(sum, phasor_of_turns(oscillator.x + (elapsed + output) * oscillator.y));
    }
    const uint at = (channel * out_pitch + output * out_step + stream) * widths.y;
    out[at] = sum.x;
    if (widths.y == 2) {
        out[at + 1] = sum.y;
    }
}

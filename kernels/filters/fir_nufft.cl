// SPDX-License-Identifier: GPL-3.0-or-later
// A bank of tuners as a non-uniform FFT (see lib/ops/filters/nufft.cc). Transform t is for output
// first_output + t of all channels. It takes that output's `length` samples times `window`, with
// the one at `middle` as its point 0. A channel's value is a weighted sum of SPREAD bins.

typedef struct {
    float weights[SPREAD];
    float2 turn;
    uint first_bin;
    uint unused[13 - SPREAD];
} channel_bins;

#define PASS_PARAMETERS                                                                            \
    global const INPUT *NO_ALIAS in, global const float2 *NO_ALIAS window, uint length,            \
        uint middle, uint decimation, uint first_output, uint count,                               \
        global float2 *NO_ALIAS spectra, global const channel_bins *NO_ALIAS bins, uint channels,  \
        global float2 *NO_ALIAS out, uint out_pitch, BANK_PARAMETERS
#define PASS_ARGUMENTS                                                                             \
    in, window, length, middle, decimation, first_output, count, spectra, bins, channels, out,     \
        out_pitch, BANK_ARGUMENTS

INLINE uint wrapped(uint index) { return index < SIZE ? index : index - SIZE; }

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const uint k = wrapped(index + middle);
    in += (first_output + transform) * decimation;
    return k < length ? complex_multiply(as_sample(in[k]), window[k]) : (float2)0;
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    spectra[transform * SIZE + index] = value;
}

#if GATHERING
kernel void fir_gather(PASS_PARAMETERS)
{
    const uint transform = get_global_id(0);
    const uint channel = get_global_id(1);
    if (transform >= count) {
        return;
    }
    global const channel_bins* own = bins + channel;
    float2 sum = 0;
    for (uint i = 0; i < SPREAD; ++i) {
        sum += own->weights[i] * spectra[transform * SIZE + wrapped(own->first_bin + i)];
    }
    const uint output = first_output + transform;
    out[channel * out_pitch + output * OUT_STEP] =
        tuned(BANK_ARGUMENTS, channel, output, complex_multiply(sum, own->turn));
}
#endif

#if WIDE // The host makes SIZE and `middle` multiples of 8.
#define PASS_HAS_RUNS 1
#define PASS_TAKES_ROWS 1

INLINE uint row_of(uint place);

INLINE float16 multiply_eight(float16 a, float16 b)
{
    const float16 signs = (float16)(-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1);
    return a * b.s0022446688aaccee + a.s1032547698badcfe * (signs * b.s1133557799bbddff);
}

INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    const uint k = wrapped(index + middle);
    if (k >= length) {
        return 0;
    }
    if (length - k < 8) {
#define ONE(i) pass_load(PASS_ARGUMENTS, transform, index + i)
        return (float16)(ONE(0), ONE(1), ONE(2), ONE(3), ONE(4), ONE(5), ONE(6), ONE(7));
    }
    global const float* x = (global const float*)(in + (first_output + transform) * decimation + k);
    const float16 taps = vload16(0, (global const float*)(window + k));
#if REAL_INPUT
    return vload8(0, x).s0011223344556677 * taps;
#else
    return multiply_eight(vload16(0, x), taps);
#endif
}

// A row has one bin of eight transforms, and so gives eight neighbouring outputs.
INLINE void pass_store_rows(PASS_PARAMETERS, uint transform, uint lanes, local const float16* rows)
{
    const uint output = first_output + transform;
    for (uint channel = 0; channel < channels; ++channel) {
        global const channel_bins* own = bins + channel;
        float16 sum = 0;
#pragma unroll
        for (uint i = 0; i < SPREAD; ++i) {
            sum += own->weights[i] * rows[row_of(wrapped(own->first_bin + i))];
        }
        const float2 first = tuned(BANK_ARGUMENTS, channel, output, own->turn);
        const float2 one = phasor_of_turns(oscillators[channel].y);
        const float2 two = complex_multiply(one, one);
        const float2 fifth = complex_multiply(first, complex_multiply(two, two));
        const float8 steps = (float8)(1, 0, one, two, complex_multiply(one, two));
        sum = multiply_eight(sum, multiply_eight((float16)(steps, steps),
                                                 (float16)(first.xyxyxyxy, fifth.xyxyxyxy)));
        global float2* to = out + channel * out_pitch + output * OUT_STEP;
        if (lanes == 8 && OUT_STEP == 1) {
            vstore16(sum, 0, (global float*)to);
        } else {
            float2 each[8];
            vstore16(sum, 0, (float*)each);
            for (uint lane = 0; lane < lanes; ++lane) {
                to[lane * OUT_STEP] = each[lane];
            }
        }
    }
}
#endif

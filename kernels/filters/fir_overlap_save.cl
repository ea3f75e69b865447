// SPDX-License-Identifier: GPL-3.0-or-later
// The passes of an FIR filter by overlap-save.
//
// The input is split into `decimation` phases, each filtered at the output rate by its share of the
// taps, so nothing is computed only to be dropped. A block of SIZE points yields `hop` outputs;
// real streams put one such block in the real part and the next in the imaginary part.
// The streams of a vector take turns, block by block.
//
// One phase and one channel make a single round trip. Otherwise a forward pass leaves the spectra
// of all phases in `spectra`, and an inverse pass sums them for each channel.

#define PASS_PARAMETERS                                                                            \
    global const INPUT *NO_ALIAS in, uint history, uint available, uint decimation, uint hop,      \
        global const float2 *NO_ALIAS responses, global float2 *NO_ALIAS spectra,                  \
        global SAMPLE *NO_ALIAS out, uint out_pitch, uint channels, uint count, GUARD_PARAMETERS,  \
        BANK_PARAMETERS
#define PASS_ARGUMENTS                                                                             \
    in, history, available, decimation, hop, responses, spectra, out, out_pitch, channels, count,  \
        GUARD_ARGUMENTS, BANK_ARGUMENTS

// Point `index` of a block's input. Points outside the buffer only meet zero taps or surplus
// outputs.
INLINE SAMPLE block_input(PASS_PARAMETERS, uint block, uint phase, uint index)
{
    // Before the start of the buffer this wraps round to far beyond its end.
    const uint place = history + (block * hop + index - (SIZE - hop)) * decimation - phase;
    return place < available ? as_sample(in[place * VLEN]) : 0;
}

INLINE float2 forward_input(PASS_PARAMETERS, uint block, uint phase, uint index)
{
    in += block % VLEN;
    block /= VLEN;
#if REAL
    return (float2)(block_input(PASS_ARGUMENTS, 2 * block, phase, index),
                    block_input(PASS_ARGUMENTS, 2 * block + 1, phase, index));
#else
    return block_input(PASS_ARGUMENTS, block, phase, index);
#endif
}

INLINE void block_output(PASS_PARAMETERS, uint block, uint channel, uint index, SAMPLE value)
{
    const uint output = block * hop + index - (SIZE - hop);
    if (index >= SIZE - hop && output < count) {
        out[channel * out_pitch + output * OUT_STEP] =
            tuned(BANK_ARGUMENTS, channel, output, value);
    }
}

INLINE void inverse_output(PASS_PARAMETERS, uint block, uint channel, uint index, float2 value)
{
    out += block % VLEN;
    block /= VLEN;
#if REAL
    block_output(PASS_ARGUMENTS, 2 * block, channel, index, value.x);
    block_output(PASS_ARGUMENTS, 2 * block + 1, channel, index, value.y);
#else
    block_output(PASS_ARGUMENTS, block, channel, index, value);
#endif
}

#if ROUND_TRIP

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    decimation = 1;
    return forward_input(PASS_ARGUMENTS, transform, 0, index);
}

INLINE float2 pass_between(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    return complex_multiply(value, responses[index]);
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    inverse_output(PASS_ARGUMENTS, transform, 0, index, value);
}

#elif INVERSE

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    spectra += transform / channels * decimation * SIZE + index;
    responses += transform % channels * decimation * SIZE + index;
    float2 sum = 0;
    for (uint done = 0; done < decimation; done += SUM_BLOCK) {
        float2 part = 0;
        for (uint phase = done; phase < min(decimation, done + SUM_BLOCK); ++phase) {
            part += complex_multiply(spectra[phase * SIZE], responses[phase * SIZE]);
        }
        sum += part;
    }
    return sum;
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    inverse_output(PASS_ARGUMENTS, transform / channels, transform % channels, index, value);
}

#else

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return forward_input(PASS_ARGUMENTS, transform / decimation, transform % decimation, index);
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    spectra[transform * SIZE + index] = value;
}

#endif

// SPDX-License-Identifier: GPL-3.0-or-later
// The pass of an F-engine: a channelizer's branches, then each channel's gain and phase.
//
// Spectrum m ends at sample `newest` + m SIZE. The phase of its output j, in which 2^64 is a turn,
// is phase + m phase_step + j (slope + m slope_step).

#define PASS_PARAMETERS                                                                            \
    global const IN *NO_ALIAS in, uint newest, global const float *NO_ALIAS taps, uint length,     \
        global const float2 *NO_ALIAS gains, ulong phase, ulong phase_step, ulong slope,           \
        ulong slope_step, global OUT *NO_ALIAS out
#define PASS_ARGUMENTS in, newest, taps, length, gains, phase, phase_step, slope, slope_step, out

#define CHANNELS (REAL ? SIZE / 2 : SIZE)
#define SUM_BLOCK 128 // Long sums go in blocks, or rounding errors would add up.

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    in += newest + transform * SIZE - index;
    float2 sum = 0;
    for (uint done = 0; done < BRANCH_TAPS; done += SUM_BLOCK) {
        float2 part = 0;
        for (uint i = done; i < min((uint)BRANCH_TAPS, done + SUM_BLOCK); ++i) {
#if REAL
            part.x += *(in - i * SIZE) * taps[i * SIZE + index];
#else
            part += convert_float2(*(in - i * SIZE)) * taps[i * SIZE + index];
#endif
        }
        sum += part;
    }
    return sum;
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    const uint channel = REAL ? index : (index + SIZE / 2) % SIZE;
    if (channel < CHANNELS) {
        const float2 turn = phasor_of_turns(phase + transform * phase_step +
                                            channel * (slope + transform * slope_step));
        value = complex_multiply(complex_multiply(value, gains[channel]), turn);
#if BYTES_OUT
        out[transform * CHANNELS + channel] = convert_char2_sat_rte(value);
#else
        out[transform * CHANNELS + channel] = value;
#endif
    }
}

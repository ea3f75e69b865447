// SPDX-License-Identifier: GPL-3.0-or-later
// GNU Radio's waveforms, at the phases phase + i * step, where 2^64 is one turn.
//
// SAMPLE is float2, float or uint, and COMPLEX and INTEGER say which. Integers are unsigned here,
// because only those are defined to wrap.

// In the order of gr::analog::gr_waveform_t.
enum wave { WAVE_CONSTANT, WAVE_SINE, WAVE_COSINE, WAVE_SQUARE, WAVE_TRIANGLE, WAVE_SAW };

#define QUARTER_TURN (1UL << 62)

// The waves made of straight lines, from 0 to 1. They jump at half a turn. A sample that falls just
// there is the first of the new period, or with `late` the last of the old one.
INLINE float line_wave(uint wave, ulong phase, bool late)
{
    // Rounded, so that a period of a whole number of samples has its edges in the same places.
    const int angle = as_int((uint)((phase + (1UL << 31)) >> 32));
    const float turns = late && angle == INT_MIN ? 0.5f : (float)angle * 0x1p-32f;
    return wave == WAVE_SQUARE     ? (turns < 0 ? 1.0f : 0.0f)
           : wave == WAVE_TRIANGLE ? 1.0f - 2.0f * fabs(turns)
                                   : 0.5f + turns;
}

#if INTEGER
// value + offset, cut toward zero, with no loss of the offset's low bits.
INLINE uint cut_sum(float value, uint offset)
{
    const int below = as_int(as_uint(convert_int_sat(floor(value))) + offset);
    return below < 0 && value != floor(value) ? below + 1 : below;
}
#endif

// `high` is amplitude + offset, worked out exactly.
kernel void waveform(global SAMPLE* restrict out, uint count, ulong phase, ulong step, uint wave,
                     float amplitude, SAMPLE offset, SAMPLE high)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    phase += i * step;

    if (wave == WAVE_CONSTANT) {
        out[i] = high;
    } else if (wave == WAVE_SINE || wave == WAVE_COSINE) {
        const float2 both = amplitude * phasor_of_turns(phase);
#if COMPLEX
        out[i] = both + offset;
#elif INTEGER
        out[i] = as_uint(convert_int_sat(wave == WAVE_SINE ? both.y : both.x)) + offset;
#else
        out[i] = (wave == WAVE_SINE ? both.y : both.x) + offset;
#endif
    } else {
        const float level = line_wave(wave, phase, false);
#if COMPLEX
        out[i] = amplitude * (float2)(level, line_wave(wave, phase - QUARTER_TURN, true)) + offset;
#elif INTEGER
        out[i] = wave == WAVE_SQUARE ? (level > 0 ? high : offset)
                                     : cut_sum(amplitude * level, offset);
#else
        out[i] = amplitude * level + offset;
#endif
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// A symbol synchroniser. Each step is one of the TICKS interpolations of a symbol. The timing error
// DETECTOR uses LOOKS of them, and OUTPUTS of them are output.
//
// The table has ROWS + 1 rows of taps, as many for their derivatives, and the POINTS of a constellation.
// The rule has the gains of the instantaneous and of the average period, the average's limits, and the
// maximum look-ahead. A cue holds a symbol's time offset from its input sample, and its period.

#define MUELLER_AND_MULLER 0
#define MODIFIED_MUELLER_AND_MULLER 1
#define ZERO_CROSSING 2
#define GARDNER 3
#define EARLY_LATE 4
#define GENERAL_MSK 5
#define GAUSSIAN_MSK 6
#define SIGNAL_TIMES_SLOPE 7
#define SIGN_TIMES_SLOPE 8

#define DELAY ((TAPS + 1) / 2)
#define MOST_SEEN (DETECTOR == GENERAL_MSK ? 8 : 4)

typedef struct {
    float fraction;
    float average;
    float instant;
    float error;
    float2 seen[MOST_SEEN]; // The detector's inputs, newest first
    float2 decided[3];
    int tick; // The index of the next interpolation within its symbol
    int padding;
} state;

#if REAL
#define as_complex(y) (float2)(y, 0)
#else
#define as_complex(y) (y)
#endif

INLINE float2 nearest_point(loop* with, float2 y)
{
    global const float* const points = with->table + 2 * (ROWS + 1) * TAPS;
    float2 best = 0;
    float least = 0;
    for (int i = 0; i < POINTS; ++i) {
        const float2 point = vload2(i, points);
        const float distance = complex_power(point) - 2 * dot(point, y); // Without y's power
        best = i == 0 || distance < least ? point : best;
        least = i == 0 || distance < least ? distance : least;
    }
    return REAL ? (float2)(best.x, 0) : best;
}

INLINE float dot_of_squares(float2 a, float2 b)
{
    return dot(complex_multiply(a, a), complex_multiply(b, b));
}

INLINE float timing_error(loop* with, const state* now, INPUT const IN* window, int row)
{
    const float2* const y = now->seen;
    const float2* const d = now->decided;
#if DETECTOR == MUELLER_AND_MULLER
    return dot(d[1], y[0]) - dot(d[0], y[1]);
#elif DETECTOR == MODIFIED_MUELLER_AND_MULLER
    return clipped((dot(y[0] - y[2], d[1]) - dot(d[0] - d[2], y[1])) * (REAL ? 0.5f : 1), 1);
#elif DETECTOR == ZERO_CROSSING
    return dot(d[2] - d[0], y[1]);
#elif DETECTOR == GARDNER
    return dot(y[2] - y[0], y[1]);
#elif DETECTOR == EARLY_LATE
    float late = now->fraction + TICKS / LOOKS * (now->instant / TICKS);
    const int ahead = clamp(whole_inputs(&late), 0, (int)with->rule.s4);
    return dot(as_complex(filtered(with, window + ahead, (int)rint(late * ROWS))) - y[1], y[0]);
#elif DETECTOR == GENERAL_MSK
    return clipped(dot_of_squares(y[1], y[5]) - dot_of_squares(y[3], y[7]), 3);
#elif DETECTOR == GAUSSIAN_MSK
    return clipped(dot_of_squares(y[1], y[3]) - dot_of_squares(y[0], y[2]), 3);
#else
    const float2 signs = (float2)(y[0].x < 0 ? -1.0f : 1.0f, y[0].y < 0 ? -1.0f : 1.0f);
    return dot(DETECTOR == SIGNAL_TIMES_SLOPE ? y[0] : signs,
               as_complex(filtered(with, window, ROWS + 1 + row))) *
           (REAL ? 1 : 0.5f);
#endif
}

INLINE void show_to_detector(loop* with, state* now, float2 y)
{
#pragma unroll
    for (int i = MOST_SEEN - 1; i > 0; --i) {
        now->seen[i] = now->seen[i - 1];
    }
    now->seen[0] = y;
    now->decided[2] = now->decided[1];
    now->decided[1] = now->decided[0];
    now->decided[0] = nearest_point(with, y);
}

INLINE int take_step(loop* with, state* now, INPUT const IN* window, int position)
{
    const float fraction = now->fraction;
    const int row = (int)rint(fraction * ROWS);
    const IN y = filtered(with, window, row);
    if (now->tick % (TICKS / LOOKS) == 0) {
        show_to_detector(with, now, as_complex(y));
    }
    if (now->tick == 0) {
        now->error = finite_or_zero(timing_error(with, now, window, row));
        now->average = clamp(now->average + with->rule.s1 * now->error, with->rule.s2, with->rule.s3);
        const float instant = now->average + with->rule.s0 * now->error;
        now->instant = instant > 0 ? min(instant, LONGEST_STEP) : now->average;
    }
    now->fraction += now->instant / TICKS;
    int advance = whole_inputs(&now->fraction);
    float output_period = now->instant / OUTPUTS;

    // A cue before the next interpolation moves that onto a symbol, and resets the detector.
    const int next = position + DELAY + 1;
    cue estimate;
    if (find_cue(with, next, next + min(advance, (int)with->rule.s4), &estimate)) {
        output_period = estimate.at - next + 2 + estimate.value - now->fraction;
        const state fresh = { fraction + output_period, estimate.second_value, output_period };
        *now = fresh;
        now->tick = TICKS - 1;
        advance = whole_inputs(&now->fraction);
    }
    if (now->tick % (TICKS / OUTPUTS) == 0) {
        trace(with, (float3)(now->error, now->instant, now->average));
        give(with, y, position + DELAY + (int)min(round(fraction + 0.5f * output_period), with->rule.s4));
    }
    now->tick = (now->tick + 1) % TICKS;
    return advance;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// An IIR filter: LOOKBACK + 1 taps, and then ORDER poles as a lattice.
//
// A lattice's state does not grow on its way to rest, as that of the direct form does by many
// orders of magnitude, so a jump loses no precision. `table` holds the taps, the reflection
// coefficients, and for each power of two the matrix that takes a state so many items on.

#define USE_FILTER 0 // The filter's output
#define USE_RMS 1    // The others filter the input's power.
#define USE_FLAG 2   // Whether that has reached the threshold
#define USE_GATE 3   // The input if so, and zero if not
#define USE_POWER 4  // What that was before the item

#define RULE_PARAMETERS global const fine *NO_ALIAS table, fine threshold
#define RULE_ARGUMENTS table, threshold

#if ORDER <= 8 && NEAR
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

typedef struct {
    fine stage[ORDER];
} state;

typedef state map; // What a state of rest becomes

INLINE state resume(state now) { return now; }

INLINE map no_change()
{
    map rest;
    UNROLLED
    for (int i = 0; i < ORDER; ++i) {
        rest.stage[i] = 0;
    }
    return rest;
}

// A smoothed power, which is `sum` unless one of the two terms that went into it is not finite. Then
// it stays infinite, or NaN if either is, as a plain float would. Squelches tell those two apart.
INLINE fine power_sum(fine sum, uint first_bits, uint second_bits)
{
    const uint bits = max(first_bits, second_bits);
    return bits < INFINITY_BITS ? sum : fine_of(as_float(bits));
}

INLINE void extend(RULE_PARAMETERS, map* now, const past* at, IN x)
{
#if USE == USE_FILTER
    fine sum = fine_times(table[0], fine_of(x));
#else
    fine sum = fine_times(table[0], fine_of(dot(x, x)));
#endif
#if LOOKBACK > 0
    UNROLLED
    for (int i = 1; i <= LOOKBACK; ++i) {
        sum = fine_add(sum, fine_times(table[i], fine_of(earlier(at, i))));
    }
#endif
    UNROLLED
    for (int i = POLES * ORDER - 1; i >= 0; --i) { // Without poles, a NaN must not last.
        const fine reflection = table[LOOKBACK + 1 + i];
        sum = fine_add(sum, fine_times(-reflection, now->stage[i]));
        if (i + 1 < ORDER) {
            now->stage[i + 1] = fine_add(now->stage[i], fine_times(reflection, sum));
        }
    }
#if USE != USE_FILTER
    sum = power_sum(sum, magnitude_bits(now->stage[0].x),
                    larger_part_bits((float2)(x)) > INFINITY_BITS ? MAGNITUDE_BITS
                                                                  : magnitude_bits(dot(x, x)));
#endif
    now->stage[0] = sum;
}

INLINE OUT take_step(RULE_PARAMETERS, state* now, const past* at, IN x)
{
    const float before = now->stage[0].x;
    extend(RULE_ARGUMENTS, now, at, x);
#if USE == USE_FILTER
    return now->stage[0].x;
#elif USE == USE_POWER
    return before;
#elif USE == USE_RMS
    return sqrt(now->stage[0].x);
#elif USE == USE_FLAG
    return is_nan(now->stage[0].x) || fine_at_least(now->stage[0], threshold);
#else
    return !is_nan(now->stage[0].x) && fine_at_least(now->stage[0], threshold) ? x : 0;
#endif
}

INLINE state jump(RULE_PARAMETERS, state now, map over, uint bits)
{
    global const fine* const matrix = table + LOOKBACK + 1 + ORDER + bits * ORDER * ORDER;
    const uint added_bits = magnitude_bits(over.stage[0].x);
    UNROLLED
    for (int row = 0; row < ORDER; ++row) {
        UNROLLED
        for (int i = 0; i < ORDER; ++i) {
            over.stage[row] =
                fine_add(over.stage[row], fine_times(matrix[row * ORDER + i], now.stage[i]));
        }
    }
#if USE != USE_FILTER
    over.stage[0] = power_sum(over.stage[0], magnitude_bits(now.stage[0].x), added_bits);
#endif
    return over;
}

INLINE map join(RULE_PARAMETERS, map first, map second, uint bits)
{
    return jump(RULE_ARGUMENTS, first, second, bits);
}

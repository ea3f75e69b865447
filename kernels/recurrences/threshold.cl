// SPDX-License-Identifier: GPL-3.0-or-later
// A comparator with hysteresis: 1 above `high`, 0 below `low`, and otherwise its last output.

#define RULE_PARAMETERS float low, float high
#define RULE_ARGUMENTS low, high

#define UNDECIDED -1.0f

typedef float state;
typedef float map; // The last decision

INLINE state resume(state now) { return now; }

INLINE map no_change() { return UNDECIDED; }

INLINE OUT take_step(RULE_PARAMETERS, state* now, const past* at, IN x)
{
    return *now = is_nan(x) ? *now : x > high ? 1 : x < low ? 0 : *now;
}

INLINE void extend(RULE_PARAMETERS, map* so_far, const past* at, IN x)
{
    take_step(RULE_ARGUMENTS, so_far, at, x);
}

INLINE state jump(RULE_PARAMETERS, state now, map over, uint bits)
{
    return over == UNDECIDED ? now : over;
}

INLINE map join(RULE_PARAMETERS, map first, map second, uint bits)
{
    return jump(RULE_ARGUMENTS, first, second, bits);
}

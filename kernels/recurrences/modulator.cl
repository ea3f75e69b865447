// SPDX-License-Identifier: GPL-3.0-or-later
// An oscillator whose phase moves by `turns` times each input: before the output if `leading`, and
// after it if not. Phases are the integers of common.cl, so their sums are exact in any order.

#define RULE_PARAMETERS fine turns, float amplitude, uint leading
#define RULE_ARGUMENTS turns, amplitude, leading

typedef ulong state;
typedef ulong map;

INLINE state resume(state now) { return now; }

INLINE map no_change() { return 0; }

INLINE ulong fraction_of(float turns)
{
    const float part = turns - rint(turns);
    return is_finite(turns) ? (ulong)(long)(part * 0x1p63f) << 1 : 0;
}

INLINE void extend(RULE_PARAMETERS, map* phase, const past* at, IN x)
{
    const fine moved = fine_times(turns, fine_of(x));
    *phase += fraction_of(moved.x) + fraction_of(moved.y);
}

INLINE OUT take_step(RULE_PARAMETERS, state* phase, const past* at, IN x)
{
    const ulong before = *phase;
    extend(RULE_ARGUMENTS, phase, at, x);
    return amplitude * phasor_of_turns(leading ? *phase : before);
}

INLINE state jump(RULE_PARAMETERS, state phase, map over, uint bits) { return phase + over; }

INLINE map join(RULE_PARAMETERS, map first, map second, uint bits) { return first + second; }

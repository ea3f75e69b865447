// SPDX-License-Identifier: GPL-3.0-or-later
// An AGC: out = gain x, and then the gain moves by rate (reference - |out|), up to a limit.
//
// While neither the gain nor 1 - rate |x| is negative, any run of items takes a gain g to
// min(factor g + term, limit).

#define RULE_PARAMETERS float rate, float reference, float most
#define RULE_ARGUMENTS rate, reference, most

#define NO_LIMIT 1e30f

typedef fine state;

typedef struct {
    fine factor;
    fine term;
    fine limit;
    uint overdriven;
    uint padding;
} map;

INLINE state resume(state now) { return now; }

INLINE fine capped(fine gain, fine limit) { return fine_at_least(gain, limit) ? limit : gain; }

INLINE fine most_gain(float most) { return fine_of(most > 0 ? most : NO_LIMIT); }

INLINE OUT take_step(RULE_PARAMETERS, state* gain, const past* at, IN x)
{
    const OUT out = x * gain->x;
    *gain = fine_add(*gain, fine_of(rate * (reference - sqrt(dot(out, out)))));
    *gain = most > 0 ? capped(*gain, fine_of(most)) : *gain;
    return out;
}

INLINE map no_change()
{
    const map none = { fine_of(1), fine_of(0), fine_of(NO_LIMIT), 0 };
    return none;
}

INLINE void extend(RULE_PARAMETERS, map* so_far, const past* at, IN x)
{
    const float fall = rate * sqrt(dot(x, x));
    const float rise = rate * reference;
    so_far->factor = fine_add(so_far->factor, fine_of(-fall * so_far->factor.x));
    so_far->term = fine_add(so_far->term, fine_of(precise_mad(-fall, so_far->term.x, rise)));
    const float limit_step = precise_mad(-fall, so_far->limit.x, rise);
    so_far->limit = capped(fine_add(so_far->limit, fine_of(limit_step)), most_gain(most));
    so_far->overdriven |= !(fall <= 1);
}

INLINE bool fits(RULE_PARAMETERS, state gain, map over)
{
    return is_nan(gain.x) || (!over.overdriven && gain.x >= 0 && rate >= 0 && reference >= 0);
}

INLINE state jump(RULE_PARAMETERS, state gain, map over, uint bits)
{
    return capped(fine_add(fine_times(over.factor, gain), over.term), over.limit);
}

INLINE map join(RULE_PARAMETERS, map first, map second, uint bits)
{
    const map both = { fine_add(fine_times(first.factor, second.factor), 0),
                       fine_add(fine_times(second.factor, first.term), second.term),
                       jump(RULE_ARGUMENTS, first.limit, second, bits),
                       first.overdriven | second.overdriven };
    return both;
}

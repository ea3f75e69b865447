// SPDX-License-Identifier: GPL-3.0-or-later
// Mueller and Muller's clock recovery: its plain form for REAL samples, and the modified one for
// complex ones. The rule has the gains of the period and of the phase, the nominal period, how far
// the period may stray, and the distance from the position to an output's mark.

typedef struct {
    float fraction;
    float period;
    IN symbols[2]; // The last, and the one before
} state;

#if REAL
INLINE float decision(float y) { return y < 0 ? -1 : 1; }
#else
INLINE float2 decision(float2 y) { return (float2)(y.x > 0 ? 1.0f : 0, y.y > 0 ? 1.0f : 0); }
#endif

INLINE int take_step(loop* with, state* now, INPUT const IN* window, int position)
{
    const IN y = filtered(with, window, (int)rint(now->fraction * ROWS));
    const IN last = now->symbols[0];
#if REAL
    const float error = finite_or_zero(decision(last) * y - decision(y) * last);
#else
    const IN before = now->symbols[1];
    const float error =
        clipped(dot(y - before, decision(last)) - dot(decision(y) - decision(before), last), 1);
    if (with->pitch > 0) {
        with->traces[with->made] = error;
    }
#endif
    give(with, y, position + (int)with->rule.s4);
    now->symbols[1] = last;
    now->symbols[0] = y;

    const float period = now->period + with->rule.s0 * error;
    now->period = with->rule.s2 + clipped(period - with->rule.s2, with->rule.s3);
    now->fraction = now->fraction + now->period + with->rule.s1 * error;
    return whole_inputs(&now->fraction);
}

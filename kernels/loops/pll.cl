// SPDX-License-Identifier: GPL-3.0-or-later
// A phase-locked loop on the input's angle. It GIVES its carrier, its frequency, or the input turned
// back by its phase. For the last, the rule ends with the lock's threshold and whether to squelch.

#define GIVES_CARRIER 0
#define GIVES_FREQUENCY 1
#define GIVES_INPUT 2

typedef struct {
    oscillator loop;
    float lock; // The smoothed part of the input that is in phase
} state;

INLINE OUT take_step(loop* with, state* now, float2 x, int index, int place_in_run)
{
    const oscillator before = now->loop;
    const float lead = complex_angle(x) - before.phase;
    follow(with, &now->loop, lead - (lead > M_PI_F ? 2 : lead < -M_PI_F ? -2 : 0) * M_PI_F);
#if GIVES == GIVES_CARRIER
    return carrier_of(before.phase);
#elif GIVES == GIVES_FREQUENCY
    return before.frequency;
#else
    const float2 y = complex_multiply(x, carrier_of(-before.phase));
    now->lock += with->rule.s0 * (finite_or_zero(y.x) - now->lock);
    return with->rule.s5 != 0 && !(fabs(now->lock) > with->rule.s4) ? 0 : y;
#endif
}

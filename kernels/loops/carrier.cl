// SPDX-License-Identifier: GPL-3.0-or-later
// The second-order loop that all carrier loops have. The rule begins with the gains of the phase and
// of the frequency, and the frequency's limits.

typedef struct {
    float frequency;
    float phase;
    float error;
} oscillator;

INLINE void follow(loop* with, oscillator* now, float error)
{
    const float frequency = now->frequency + with->rule.s1 * error;
    const float phase = now->phase + frequency + with->rule.s0 * error;
    now->phase = fabs(phase) <= 2 * M_PI_F
                     ? phase
                     : clipped(phase - 2 * M_PI_F * trunc(phase * (0.5f * M_1_PI_F)), 2 * M_PI_F);
    now->frequency = frequency > with->rule.s3 ? with->rule.s3 : fmax(frequency, with->rule.s2);
    now->error = error;
    trace(with, (float3)(now->frequency, now->phase, error));
}

// Of a phase within a few turns
INLINE float2 carrier_of(float radians)
{
    const float quarters = rint(radians * M_2_PI_F);
    // The first part of a quarter turn has so few bits that its multiples are exact.
    return phasor_past_quarters((int)quarters,
                                radians - quarters * 1.5703125f - quarters * 4.83826795e-4f);
}

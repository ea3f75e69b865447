// SPDX-License-Identifier: GPL-3.0-or-later
// A Costas loop of ORDER 2, 4 or 8. With SOFT, decisions are weighted by each sample's
// signal-to-noise ratio, and the rule ends with the noise's power. A cue is a phase.

typedef oscillator state;

// tanh in the 256 steps of GNU Radio's table, which is part of how its loop behaves.
INLINE float stepped_tanh(float x)
{
    const float step = min(floor(128.0f + 64.0f * x), 255.0f);
    return x > 2.0f ? 1.0f : x <= -2.0f ? -1.0f : tanh(step * (4.0f / 255.0f) - 2.0f);
}

INLINE float decide(float part, float snr)
{
#if SOFT
    return stepped_tanh(snr * part);
#elif ORDER == 2
    return part;
#else
    return part > 0 ? 1.0f : -1.0f;
#endif
}

INLINE float phase_error(float2 y, float noise)
{
    const float snr = complex_power(y) / noise;
    const float lead = decide(y.x, snr) * y.y;
    const float lag = decide(y.y, snr) * y.x;
#if ORDER == 2
    return lead;
#elif ORDER == 4
    return lead - lag;
#else
    const float squash = M_SQRT2_F - 1.0f;
    return fabs(y.x) >= fabs(y.y) ? lead - squash * lag : squash * lead - lag;
#endif
}

INLINE float2 take_step(loop* with, state* now, float2 x, int index, int place_in_run)
{
    cue estimate;
    while (find_cue(with, index, index + 1, &estimate)) {
        now->phase = estimate.value;
    }
    const float2 y = complex_multiply(x, carrier_of(-now->phase));
    follow(with, now, clipped(phase_error(y, with->rule.s4), 1));
    return y;
}

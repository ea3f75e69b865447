// SPDX-License-Identifier: GPL-3.0-or-later
// A Costas loop of ORDER 2, 4 or 8. Each sample needs the last one's result, so one work-item does
// them all. With SOFT, decisions are weighted by each sample's signal-to-noise ratio.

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

// `state` and the three lanes of `traces` are the frequency, the phase and the error. `given` has
// new values for the first two, or NaN.
kernel void costas(global const float2* restrict in, global float2* restrict out,
                   global float* restrict traces, uint pitch, uint count,
                   global float* restrict state, float alpha, float beta, float min_frequency,
                   float max_frequency, float noise, float2 given)
{
    float frequency = is_nan(given.x) ? state[0] : given.x;
    float phase = is_nan(given.y) ? state[1] : given.y;
    float error = state[2];
    float2 next = in[0];
    for (uint i = 0; i < count; ++i) {
        const float2 x = next;
        next = in[min(i + 1, count - 1)]; // Early, so that a GPU loads it while it computes.

        const float2 y = complex_multiply(x, phasor(-phase));
        error = phase_error(y, noise);
        error = is_nan(error) ? 0 : clamp(error, -1.0f, 1.0f);
        frequency += beta * error;
        phase = phase + frequency + alpha * error;
        if (fabs(phase) >= 2.0f * M_PI_F) {
            phase = fmod(phase, 2.0f * M_PI_F);
        }
        frequency = frequency > max_frequency ? max_frequency : fmax(frequency, min_frequency);

        out[i] = y;
        traces[i] = frequency;
        traces[pitch + i] = phase;
        traces[2 * pitch + i] = error;
    }
    state[0] = frequency;
    state[1] = phase;
    state[2] = error;
}

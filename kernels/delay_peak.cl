// SPDX-License-Identifier: GPL-3.0-or-later
// Finds the peak of one correlation in each work-group, to a fraction of a sample.
//
// A row of `correlations` holds the lags from -max_lag - MARGIN to max_lag + MARGIN. The margin
// lets a windowed sinc interpolate round any peak. The result is delay, score and phase.

#define GRID 33 // Trial delays across the two samples around the best whole lag

// The correlation `fraction` of a sample after the lag that `at` points to.
INLINE float2 interpolated(global const float2* at, float fraction)
{
    float2 sum = 0;
    for (int n = -MARGIN; n <= MARGIN; ++n) {
        const float distance = fraction - n;
        if (fabs(distance) < MARGIN) {
            const float c = cospi(distance / MARGIN);
            // Nuttall's window as a polynomial in that cosine; its ripple would move broad peaks.
            const float window = 0.211536f + c * (0.449584f + c * (0.288464f + c * 0.050416f));
            sum += at[n] * window * (distance == 0 ? 1 : sinpi(distance) / (M_PI_F * distance));
        }
    }
    return sum;
}

INLINE float size_of(float2 x) { return hypot(x.x, x.y); }

INLINE float grid_fraction(float step) { return step * (2.0f / (GRID - 1)) - 1; }

// The fraction at which a parabola through the best three trials peaks.
INLINE float best_fraction(local const float* trials)
{
    int best = GRID / 2;
    for (int i = 1; i < GRID - 1; ++i) {
        best = trials[i] > trials[best] ? i : best;
    }
    const float bend = trials[best - 1] - 2 * trials[best] + trials[best + 1];
    const float shift = bend < 0 ? 0.5f * (trials[best - 1] - trials[best + 1]) / bend : 0;
    return grid_fraction(best + clamp(shift, -1.0f, 1.0f));
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
delay_peak(global const SAMPLE* restrict in, uint in_pitch, uint inputs, uint start, uint stride,
           uint length, global const float2* restrict correlations, uint correlation_pitch,
           uint max_lag, global float* restrict results)
{
    local float2 partial[GROUP];
    local int partial_lag[GROUP];
    local float trials[GRID];
    const uint id = get_local_id(0);
    const uint frame = get_group_id(0) / (inputs - 1);
    const uint other = get_group_id(0) % (inputs - 1);
    global const float2* zero_lag = correlations + other * correlation_pitch +
                                    frame * (2 * (max_lag + MARGIN) + 1) + max_lag + MARGIN;

    // The best whole lag. Silence gives lag 0.
    float peak = 0;
    int lag = 0;
    for (int trial = (int)id - (int)max_lag; trial <= (int)max_lag; trial += GROUP) {
        const float size = size_of(zero_lag[trial]);
        lag = size > peak ? trial : lag;
        peak = fmax(size, peak);
    }
    partial[id].x = peak;
    partial_lag[id] = lag;
    barrier(CLK_LOCAL_MEM_FENCE);
    peak = 0;
    lag = 0;
    for (int i = 0; i < GROUP; ++i) {
        lag = partial[i].x > peak ? partial_lag[i] : lag;
        peak = fmax(partial[i].x, peak);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The energy of the samples that overlap at that lag, in both inputs.
    float2 energy = 0;
#if !WHITEN
    global const SAMPLE* x = in + start + frame * stride + max(-lag, 0);
    global const SAMPLE* y = x + (other + 1) * in_pitch + lag;
    const uint overlap = length - abs(lag);
    for (uint done = 0; done < overlap; done += GROUP * 256) {
        float2 part = 0;
        for (uint i = done + id; i < min(overlap, done + GROUP * 256); i += GROUP) {
            part += (float2)(dot(x[i], x[i]), dot(y[i], y[i]));
        }
        energy += part;
    }
#endif
    partial[id] = energy;
    for (uint i = id; i < GRID; i += GROUP) {
        trials[i] = size_of(interpolated(zero_lag + lag, grid_fraction(i)));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id == 0) {
        for (int i = 1; i < GROUP; ++i) {
            energy += partial[i];
        }
        const float limit = max_lag;
        const float fraction = clamp(best_fraction(trials), -limit - lag, limit - lag);
        const float2 value = interpolated(zero_lag + lag, fraction);
        const float full = WHITEN ? 1 : sqrt(energy.x) * sqrt(energy.y);
        global float* result = results + 3 * get_group_id(0);
        result[0] = lag + fraction;
        result[1] = full > 0 && peak > 0 ? fmin(size_of(value) / full, 1.0f) : 0;
        result[2] = complex_angle(REAL ? (float2)(value.x, 0) : value);
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Finds the peak of one correlation in each work-group, to a fraction of a sample.
//
// A row of `correlations` holds the lags from -max_lag - MARGIN to max_lag + MARGIN. The margin
// lets a windowed sinc interpolate round any peak. The result is delay, score and phase.
//
// Fewer samples overlap at larger lags, which would pull a broad peak toward zero. So lags compete
// by their correlation over the energy that overlaps. Energies are float2: input 0's, the other's.

#define GRID 33 // Trial delays across the two samples around the best whole lag
#define TIE 1e-4f // Among lags this close in merit, as a tone's all are, the nearest to zero wins.

// The correlation `fraction` of a sample after the lag that `at` points to.
INLINE float2 interpolated(local const float2* at, float fraction)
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

// The energy that leaves the overlap as the lag's size grows from `size` on the side `late` or not.
INLINE float2 leaving(global const SAMPLE* x, global const SAMPLE* y, uint length, uint size,
                      bool late)
{
    if (WHITEN || size >= length) {
        return 0;
    }
    const SAMPLE a = x[late ? length - 1 - size : size];
    const SAMPLE b = y[late ? size : length - 1 - size];
    return (float2)(dot(a, a), dot(b, b));
}

// Overlaps with less than half of the energy gain no more, since a few samples always look alike.
INLINE float weight(int lag, float2 overlap, float2 total)
{
    const float2 share = fmax(overlap / fmax(total, FLT_MIN), 0.0f);
    const float size = abs(lag);
    return (1 - TIE * size / (1 + size)) / fmax(sqrt(share.x * share.y), 0.5f);
}

// Every work-item gets the sum of the values of those before the one numbered `end`.
INLINE float4 group_sum(float4 value, uint end, local float4* shared)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sum = 0;
    for (uint i = 0; i < end; ++i) {
        sum += shared[i];
    }
    return sum;
}

INLINE float2 energy_of(global const SAMPLE* x, global const SAMPLE* y, uint count,
                        local float4* shared)
{
    float2 energy = 0;
    for (uint done = 0; done < count; done += GROUP * 256) {
        float2 part = 0;
        for (uint i = done + get_local_id(0); i < min(count, done + GROUP * 256); i += GROUP) {
            part += (float2)(dot(x[i], x[i]), dot(y[i], y[i]));
        }
        energy += part;
    }
    return group_sum(energy.xyxy, GROUP, shared).xy;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
delay_peak(global const SAMPLE* restrict in, uint in_pitch, uint inputs, uint start, uint stride,
           uint length, global const float2* restrict correlations, uint correlation_pitch,
           uint max_lag, global float* restrict results)
{
    local float4 shared[GROUP];
    local float2 near[2 * MARGIN + 1];
    local float trials[GRID];
    const uint id = get_local_id(0);
    const uint frame = get_group_id(0) / (inputs - 1);
    const uint other = get_group_id(0) % (inputs - 1);
    global const float2* zero_lag = correlations + other * correlation_pitch +
                                    frame * (2 * (max_lag + MARGIN) + 1) + max_lag + MARGIN;
    global const SAMPLE* x = in + start + frame * stride;
    global const SAMPLE* y = x + (other + 1) * in_pitch;
    const float2 total = energy_of(x, y, WHITEN ? 0 : length, shared);

    // Each work-item takes a run of sizes, on the early side and the late one.
    const uint first = id * (max_lag / GROUP + 1);
    const uint end = min(first + max_lag / GROUP + 1, max_lag + 1);
    float4 left = 0;
    for (uint size = first; size < end; ++size) {
        left += (float4)(leaving(x, y, length, size, false), leaving(x, y, length, size, true));
    }
    left = group_sum(left, id, shared);

    // The best whole lag: its merit, the lag, and its overlap. Silence gives lag 0.
    float4 best = 0;
    for (uint size = first; size < end; ++size) {
        for (int late = 0; late < 2; ++late) {
            const int trial = late ? (int)size : -(int)size;
            const float2 overlap = total - (late ? left.zw : left.xy);
            const float found = size_of(zero_lag[trial]) * weight(trial, overlap, total);
            best = found > best.x ? (float4)(found, trial, overlap) : best;
        }
        left += (float4)(leaving(x, y, length, size, false), leaving(x, y, length, size, true));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[id] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    best = 0;
    for (int i = 0; i < GROUP; ++i) {
        best = shared[i].x > best.x ? shared[i] : best;
    }
    const int lag = (int)best.y;

    // Its neighbours, weighted, for the interpolation.
    for (int i = id; i <= 2 * MARGIN; i += GROUP) {
        const int step = i < MARGIN ? -1 : 1;
        float2 overlap = best.zw;
        for (int at = lag; at != lag + i - MARGIN; at += step) {
            overlap += at * step >= 0 ? -leaving(x, y, length, abs(at), step > 0)
                                      : leaving(x, y, length, abs(at) - 1, at > 0);
        }
        near[i] = zero_lag[lag + i - MARGIN] * weight(lag + i - MARGIN, overlap, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = id; i < GRID; i += GROUP) {
        trials[i] = size_of(interpolated(near + MARGIN, grid_fraction(i)));
    }

    // A small overlap is lost in the rounding of the total, so the score needs it summed afresh.
    const bool small = any(best.zw < total / 4);
    const float2 afresh =
        energy_of(x + max(-lag, 0), y + max(lag, 0), small ? length - abs(lag) : 0, shared);

    if (id == 0) {
        const float limit = max_lag;
        const float fraction = clamp(best_fraction(trials), -limit - lag, limit - lag);
        const float2 value = interpolated(near + MARGIN, fraction) / weight(lag, best.zw, total);
        const float2 energy = small ? afresh : best.zw;
        const float full = WHITEN ? 1 : sqrt(energy.x) * sqrt(energy.y);
        global float* result = results + 3 * get_group_id(0);
        result[0] = lag + fraction;
        result[1] = full > 0 && best.x > 0 ? fmin(size_of(value) / full, 1.0f) : 0;
        result[2] = complex_angle(REAL ? (float2)(value.x, 0) : value);
    }
}

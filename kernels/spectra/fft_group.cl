// SPDX-License-Identifier: GPL-3.0-or-later
// A pass (see lib/ops/spectra/fft_pass.h) whose transforms run inside one work-group, by Stockham's method.
//
// THREADS work-items share a transform of SIZE points, and a group of GROUP holds several.
// Work-item t keeps points t, t + THREADS, t + 2 THREADS ... in registers, before and after every
// stage. So loads and stores are contiguous, and a round trip goes from one transform straight into
// the next. All stages but the last have the radix RADIX, which is 16 or 8.

#define POINTS (SIZE / THREADS)
#define BUTTERFLIES max(POINTS / RADIX, 1)
#define GROUP_POINTS (GROUP * POINTS)

// Gaps that spread the stores of the first two stages over the banks of local memory.
INLINE uint padded(uint index, const uint span)
{
    return index + (span == 1 ? index / 32 : span == RADIX ? index / (RADIX * RADIX) * RADIX : 0);
}

// Combines transforms of `span` points into ones `radix` times as long.
INLINE void combine(float2* v, uint t, global const float2* twiddles, const uint span,
                    const int radix)
{
#pragma unroll
    for (int first = 0; first < POINTS / radix; ++first) {
        const uint k = (t + first * THREADS) % span;
        float2 x[RADIX];
#pragma unroll
        for (int r = 0; r < radix; ++r) {
            x[r] = v[first + r * (POINTS / radix)];
            if (span > 1 && r > 0) {
                x[r] = complex_multiply(x[r], twiddles[r * span + k]);
            }
        }
        dft(x, radix);
#pragma unroll
        for (int r = 0; r < radix; ++r) {
            v[first + r * (POINTS / radix)] = x[r];
        }
    }
}

// Hands the results of a stage to the work-items that need them next. Real and imaginary
// parts go in turn, which halves the local memory.
INLINE void exchange(float2* v, const bool real, uint t, uint origin, local float* shared,
                     const uint span)
{
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        const uint butterfly = t + i % BUTTERFLIES * THREADS;
        const uint k = butterfly % span;
        const uint place = origin + (butterfly - k) * RADIX + k + i / BUTTERFLIES * span;
        shared[padded(place, span)] = real ? v[i].x : v[i].y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        const float part = shared[padded(origin + t + i * THREADS, span)];
        v[i] = real ? (float2)(part, v[i].y) : (float2)(v[i].x, part);
    }
}

INLINE void stage(float2* v, uint t, uint origin, local float* shared,
                  global const float2* twiddles, const uint span)
{
    if (span * RADIX < SIZE) {
        combine(v, t, twiddles, span, RADIX);
        exchange(v, true, t, origin, shared, span);
        exchange(v, false, t, origin, shared, span);
    } else {
        combine(v, t, twiddles, span, SIZE / span);
    }
}

INLINE void transform_points(float2* v, uint t, uint origin, local float* shared,
                             global const float2* twiddles)
{
    stage(v, t, origin, shared, twiddles, 1);
#if SIZE > RADIX
    stage(v, t, origin, shared, twiddles, RADIX);
#endif
#if SIZE > RADIX * RADIX
    stage(v, t, origin, shared, twiddles, RADIX * RADIX);
#endif
#if SIZE > RADIX * RADIX * RADIX
    stage(v, t, origin, shared, twiddles, RADIX * RADIX * RADIX);
#endif
}

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fft_group(PASS_PARAMETERS, global const float2* restrict twiddles, uint transforms)
{
    local float shared[GROUP_POINTS + GROUP_POINTS / RADIX];
    const uint t = get_local_id(0) % THREADS;
    const uint origin = get_local_id(0) / THREADS * SIZE;
    const uint wanted = get_global_id(0) / THREADS;
    // Surplus work-items must still reach the barriers, so they repeat the last transform.
    const uint transform = min(wanted, transforms - 1);

    float2 v[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        v[i] = ENTER(pass_load(PASS_ARGUMENTS, transform, t + i * THREADS));
    }
    transform_points(v, t, origin, shared, twiddles);
#if ROUND_TRIP
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        v[i] = pass_between(PASS_ARGUMENTS, transform, t + i * THREADS, v[i]).yx;
    }
    // The sum is t, but a compiler cannot know it, and so keeps no twiddles of the way there.
    transform_points(v, RADIX < 16 ? t + (transforms == 0) : t, origin, shared, twiddles);
#endif
    if (wanted < transforms) {
#pragma unroll
        for (int i = 0; i < POINTS; ++i) {
            pass_store(PASS_ARGUMENTS, transform, t + i * THREADS, LEAVE(v[i]));
        }
    }
}

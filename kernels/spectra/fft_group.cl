// SPDX-License-Identifier: GPL-3.0-or-later
// A pass (see lib/ops/spectra/fft_pass.h) whose transforms run inside one work-group, by Stockham's method.
//
// THREADS work-items share a transform of SIZE points, and a group of GROUP holds several.
// Work-item t keeps points t, t + THREADS, t + 2 THREADS ... in registers, before and after every
// stage. So loads and stores are contiguous, and a round trip goes from one transform straight into
// the next.

#define POINTS (SIZE / THREADS)
#define GROUP_POINTS (GROUP * POINTS)

// Gaps that spread the stores of the first two stages over the banks of local memory.
INLINE uint padded(uint index, const uint span)
{
    return span == 1 ? index + index / 32 : span == 16 ? index + index / 256 * 16 : index;
}

// Combines transforms of `span` points into ones `radix` times as long.
INLINE void combine(float2* v, uint t, global const float2* twiddles, const uint span,
                    const int radix)
{
#pragma unroll
    for (int first = 0; first < POINTS; ++first) {
        if (first < POINTS / radix) {
            const uint k = (t + first * THREADS) % span;
            float2 x[16];
#pragma unroll
            for (int r = 0; r < 16; ++r) {
                if (r < radix) {
                    x[r] = v[first + r * (POINTS / radix)];
                    if (span > 1 && r > 0) {
                        x[r] = complex_multiply(x[r], twiddles[r * span + k]);
                    }
                }
            }
            dft(x, radix);
#pragma unroll
            for (int r = 0; r < 16; ++r) {
                if (r < radix) {
                    v[first + r * (POINTS / radix)] = x[r];
                }
            }
        }
    }
}

// Hands the results of a radix-16 stage to the work-items that need them next. Real and imaginary
// parts go in turn, which halves the local memory. `part` points at every second float.
INLINE void exchange(float* part, uint t, uint origin, local float* shared, const uint span)
{
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        const uint butterfly = t + i % max(POINTS / 16, 1) * THREADS;
        const uint k = butterfly % span;
        const uint place = origin + (butterfly - k) * 16 + k + i / max(POINTS / 16, 1) * span;
        shared[padded(place, span)] = part[2 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        part[2 * i] = shared[padded(origin + t + i * THREADS, span)];
    }
}

INLINE void stage(float2* v, uint t, uint origin, local float* shared,
                  global const float2* twiddles, const uint span)
{
    if (span * 16 < SIZE) {
        combine(v, t, twiddles, span, 16);
        float parts[2 * POINTS];
#pragma unroll
        for (int i = 0; i < POINTS; ++i) {
            parts[2 * i] = v[i].x;
            parts[2 * i + 1] = v[i].y;
        }
        exchange(parts, t, origin, shared, span);
        exchange(parts + 1, t, origin, shared, span);
#pragma unroll
        for (int i = 0; i < POINTS; ++i) {
            v[i] = (float2)(parts[2 * i], parts[2 * i + 1]);
        }
    } else {
        combine(v, t, twiddles, span, SIZE / span);
    }
}

INLINE void transform_points(float2* v, uint t, uint origin, local float* shared,
                             global const float2* twiddles)
{
    stage(v, t, origin, shared, twiddles, 1);
#if SIZE > 16
    stage(v, t, origin, shared, twiddles, 16);
#endif
#if SIZE > 256
    stage(v, t, origin, shared, twiddles, 256);
#endif
#if SIZE > 4096
    stage(v, t, origin, shared, twiddles, 4096);
#endif
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fft_group(PASS_PARAMETERS, global const float2* restrict twiddles, uint transforms)
{
    local float shared[GROUP_POINTS + GROUP_POINTS / 16];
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
    transform_points(v, t, origin, shared, twiddles);
#endif
    if (wanted < transforms) {
#pragma unroll
        for (int i = 0; i < POINTS; ++i) {
            pass_store(PASS_ARGUMENTS, transform, t + i * THREADS, LEAVE(v[i]));
        }
    }
}

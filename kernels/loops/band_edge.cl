// SPDX-License-Identifier: GPL-3.0-or-later
// A frequency-locked loop that balances the power at a band's two edges.
//
// The table has the SIZE taps a + jb of the upper edge's filter, and zeros up to a RUN. The lower
// edge's are their conjugates. So if A and B are the outputs filtered by a and by b, the two powers
// differ by 4 Im(A conj B). The work-group computes in parallel the terms of the outputs from before
// a run, and each serial step adds only the terms from within the run.

#ifdef CLDSP_LEAST_SUB_GROUP // Intel's GPUs lack the registers for a longer run.
#define RUN 4
#else
#define RUN 8
#endif

// The memory holds the last SIZE outputs twice, so that any window is contiguous, and then a run's sums.
#define MEMORY (2 * SIZE + 2 * RUN)

typedef struct {
    oscillator loop;
    float unused;
    uint oldest;
    uint padding;
    float2 taps[RUN];
    float2 recent[RUN];
} state;

INLINE float4 add_term(float4 sums, float2 tap, float2 y) { return tap.xxyy * y.xyxy + sums; }

INLINE void prepare_run(loop* with, state* now, uint lane, uint lanes)
{
    global const float2* const taps = (global const float2*)with->table;
    now->oldest %= SIZE;
    for (int j = lane; j < RUN; j += lanes) {
        float4 sums = 0;
        for (int k = SIZE - 1; k > j; --k) {
            sums = add_term(sums, taps[k], with->memory[now->oldest + SIZE + j - k]);
        }
        with->memory[2 * SIZE + 2 * j] = sums.xy;
        with->memory[2 * SIZE + 2 * j + 1] = sums.zw;
    }
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
        now->taps[k] = taps[k];
    }
}

INLINE float2 take_step(loop* with, state* now, float2 x, int index, int place_in_run)
{
    const int j = place_in_run;
    const float2 y = complex_multiply(x, carrier_of(now->loop.phase));
    const uint slot = (now->oldest + j) % SIZE;
    float4 sums = (float4)(with->memory[2 * SIZE + 2 * j], with->memory[2 * SIZE + 2 * j + 1]);
    with->memory[slot] = with->memory[SIZE + slot] = now->recent[j] = y;
#pragma unroll
    for (int k = RUN - 1; k >= 0; --k) {
        sums = k <= j && k < SIZE ? add_term(sums, now->taps[k], now->recent[max(j - k, 0)]) : sums;
    }
    follow(with, &now->loop, finite_or_zero(4 * (sums.y * sums.z - sums.x * sums.w)));
    return y;
}

INLINE void end_run(state* now, int steps) { now->oldest += steps; }

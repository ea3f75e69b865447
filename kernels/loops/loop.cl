// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a feedback loop (loop_steps.cl). Each step needs the last one's result, so one work-item takes
// them all, and many channels run side by side as the work-groups of a batch.
//
// A GPU would wait longer for each input than a step takes. So there (STAGED) the whole group
// brings a tile of inputs into local memory first.

#define TILE 256

#ifndef MEMORY
#define MEMORY 0
#endif

#if STAGED
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#define LANE get_local_id(0)
#define LANES get_local_size(0)
#else
#define MEET()
#define LANE 0
#define LANES 1
#endif

// What a launch leaves for the next. The memory follows at float MEMORY_START.
typedef struct {
    int position;
    float lead; // How far a clock loop is ahead of the slowest pace that it may keep up
    int2 unused;
    union {
        state now;
        float4 settable;
    } own;
} carried;

#if CLOCKED

// `pace` has the fewest inputs for each output, and the most lead. A loop that has used up its lead
// is pushed on, which bounds its outputs and how far it looks back, whatever its input is.
INLINE void run_tile(loop* with, carried* all, INPUT const IN* window, int first, int end, int reach,
                     float2 pace, uint room)
{
    while (LANE == 0 && all->position + reach <= end && with->made < room) {
        const uint before = with->made;
        const int advance =
            take_step(with, &all->own.now, window + (all->position - first), all->position);
        const float lead = min(all->lead + advance, pace.y) - (with->made - before) * pace.x;
        all->lead = lead;
        all->position += advance;
        if (lead < 0) {
            all->lead += ceil(-lead);
            all->position += (int)ceil(-lead);
        }
    }
}

#elif defined(RUN)

INLINE void run_tile(loop* with, carried* all, INPUT const IN* window, int first, int end)
{
    for (int start = first; start < end; start += RUN) {
        prepare_run(with, &all->own.now, LANE, LANES);
        MEET();
#pragma unroll
        for (int j = 0; j < RUN; ++j) {
            if (LANE == 0 && start + j < end) {
                with->made = start + j;
                with->out[start + j] =
                    take_step(with, &all->own.now, window[start + j - first], start + j, j);
            }
        }
        end_run(&all->own.now, min(end - start, RUN));
        MEET();
    }
}

#else

INLINE void run_tile(loop* with, carried* all, INPUT const IN* window, int first, int end)
{
    if (LANE > 0) {
        return;
    }
    IN next = window[0];
#if STAGED // What does not wait for the last step can then overlap it.
#pragma unroll 4
#endif
    for (int i = first; i < end; ++i) {
        const IN x = next;
        next = window[min(i + 1, end - 1) - first]; // Early, so that it loads during the step.
        with->made = i;
        with->out[i] = take_step(with, &all->own.now, x, i, 0);
    }
}

#endif

// `in` has `history` inputs and then `count` new ones, and a carrier loop's outputs are late by that
// history. `states` begins with the number of outputs, and has the loop before and after the launch
// at `places`. `given` has new values for the state, or NaN. A clock loop needs `reach` inputs
// from its position on, and begins at `start` unless that is positive.
kernel MANY_REGISTERS void run_loop(global const IN* NO_ALIAS in, int history, int count,
                                    global OUT* out, uint room, global float* traces, uint pitch,
                                    global int* marks, global float* states, uint2 places,
                                    float4 given, float4 rule, float4 more_rule,
                                    global const float* NO_ALIAS table,
                                    global const cue* NO_ALIAS cues, int reach, int start,
                                    float2 pace)
{
    local float2 memory[MEMORY + 1];
#if STAGED
    local IN tile[TILE + CLOCKED * MOST_STAGED_HISTORY];
#endif
    loop with = { (float8)(rule, more_rule), table, memory, out, traces, pitch, marks, 0, cues,
                  cues->at };
    global const float* const before = states + places.x;
    global float* const after = states + places.y;
    carried all = *(global const carried*)before;
    all.own.settable =
        select(given, all.own.settable, (as_uint4(given) & MAGNITUDE_BITS) > INFINITY_BITS);
    all.lead = start > 0 ? min(all.lead, pace.y) : pace.y;
    all.position = start > 0 ? max(all.position, (int)ceil(all.lead) - history) : start;
    for (uint i = LANE; i < MEMORY; i += LANES) {
        memory[i] = ((global const float2*)before)[MEMORY_START / 2 + i];
    }

    const int back = CLOCKED ? history : 0;
    for (int first = 0, end; first < count; first = end) {
#if STAGED
        end = min(first + TILE, count);
        MEET();
        for (int i = LANE; i < end - first + back; i += LANES) {
            tile[i] = in[first + i];
        }
        MEET();
        local const IN* const window = tile + back;
#else
        end = count;
        global const IN* const window = in + back;
#endif
#if CLOCKED
        run_tile(&with, &all, window, first, end, reach, pace, room);
#else
        run_tile(&with, &all, window, first, end);
#endif
    }

    for (uint i = LANE; i < MEMORY; i += LANES) {
        ((global float2*)after)[MEMORY_START / 2 + i] = memory[i];
    }
    if (LANE == 0) {
        *(global uint*)states = with.made;
        all.position = CLOCKED ? all.position - count : 0;
        *(global carried*)after = all;
    }
}

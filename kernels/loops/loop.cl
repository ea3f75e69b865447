// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a feedback loop (loop_steps.cl). Each step needs the last one's result, so one work-item takes
// them all, and many channels run side by side as the work-groups of a batch.
//
// On a GPU, a load from global memory takes longer than a step. So with STAGED, the whole group
// loads a tile of inputs into local memory first.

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

// The state that a launch leaves for the next. The loop's memory follows it, at float MEMORY_START.
typedef struct {
    int position;
    float lead; // The inputs by which a clock loop is ahead of its slowest allowed rate
    int padding[2];
    state now;
} carried;

#if CLOCKED

// `pace` holds the minimum number of inputs per output, and the maximum lead. A loop that has used up
// its lead is forced to skip inputs. For any signal, that bounds its output count and its history.
INLINE void run_tile(loop* with, carried* all, INPUT const IN* window, int first, int end, int reach,
                     float2 pace, uint room)
{
    while (LANE == 0 && all->position + reach <= end && with->made < room) {
        const uint before = with->made;
        const int advance =
            take_step(with, &all->now, window + (all->position - first), all->position);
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
        prepare_run(with, &all->now, LANE, LANES);
        MEET();
        UNROLLED_FOR(j, RUN, {
            if (LANE == 0 && start + j < end) {
                with->made = start + j;
                with->out[start + j] =
                    take_step(with, &all->now, window[start + j - first], start + j, j);
            }
        })
        end_run(&all->now, min(end - start, RUN));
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
#if STAGED // Unrolling lets independent work overlap the previous step.
#pragma unroll 4
#endif
    for (int i = first; i < end; ++i) {
        const IN x = next;
        next = window[min(i + 1, end - 1) - first]; // Prefetch for the next step.
        with->made = i;
        with->out[i] = take_step(with, &all->now, x, i, 0);
    }
}

#endif

// `in` has `history` old inputs and then `count` new ones. A carrier loop's outputs are delayed by
// that history. `states` begins with the output count, and `places` has the offsets in it of the
// state before and after the launch. `given` has new values for the state's first four floats, with
// NaN for those that stay. A clock loop reads `reach` inputs from its position on. If `start` is not
// positive, the loop restarts at that position.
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
    // The new values go in through global memory, because Mesa keeps a union in scratch memory (see
    // common.cl). Only lane 0 uses them.
    if (LANE == 0) {
        const int4 is_kept = (as_uint4(given) & MAGNITUDE_BITS) > INFINITY_BITS;
        *(global carried*)after = *(global const carried*)before;
        vstore4(select(given, vload4(1, before), is_kept), 1, after);
    }
    carried all = *(global const carried*)(LANE == 0 ? after : before);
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

// SPDX-License-Identifier: GPL-3.0-or-later
// What the step of a feedback loop is given. A loop's own file follows this one, and then loop.cl.
//
// That file defines `state`, whose first four floats a setter can replace. A carrier loop makes one
// output of each input:
//
//     OUT take_step(loop* with, state* now, IN x, int index, int place_in_run)
//
// A clock loop (CLOCKED) looks at the inputs from `window` on, which start at input `position`. It
// may give() one output, and returns how many inputs it moves on:
//
//     int take_step(loop* with, state* now, INPUT const IN* window, int position)
//
// A carrier loop with a RUN has the whole work-group prepare each run of so many steps:
//
//     void prepare_run(loop* with, state* now, uint lane, uint lanes)
//     void end_run(state* now, int steps)
//
// Inputs are counted from the launch's first new one.

#if STAGED
#define INPUT local
#else
#define INPUT global
#endif

// What a tag tells the loop at an input
typedef struct {
    int at;
    float value;
    float second_value;
} cue;

typedef struct {
    float8 rule; // The loop's gains and limits
    global const float* table;
    local float2* memory; // MEMORY values that last from launch to launch
    global OUT* out;
    global float* traces;
    uint pitch; // Of the traces, or 0 if nobody reads them
    global int* marks;
    uint made;
    global const cue* next_cue;
    int cue_at; // Where that is. The last is at INT_MAX.
} loop;

// For the output that the loop is making.
INLINE void trace(loop* with, float3 values)
{
    if (with->pitch > 0) {
        with->traces[with->made] = values.x;
        with->traces[with->pitch + with->made] = values.y;
        with->traces[2 * with->pitch + with->made] = values.z;
    }
}

// The tags of all inputs up to `mark` go to this output, unless an earlier one has taken them.
INLINE void give(loop* with, OUT y, int mark)
{
    with->out[with->made] = y;
    with->marks[with->made++] = mark;
}

// Takes the first cue from input `first` to just before `end`, if there is one.
INLINE bool find_cue(loop* with, int first, int end, cue* found)
{
    // The loop has one exit, since Intel's compiler of 2022 can crash on a return from within it.
    while (with->cue_at < min(first, end)) {
        with->cue_at = (++with->next_cue)->at;
    }
    if (with->cue_at >= end) {
        return false;
    }
    *found = *with->next_cue++;
    with->cue_at = with->next_cue->at;
    return true;
}

// A loop goes on through a sample that is not finite.
INLINE float finite_or_zero(float error) { return is_finite(error) ? error : 0; }

INLINE float clipped(float x, float limit) { return is_nan(x) ? 0 : fmin(fmax(x, -limit), limit); }

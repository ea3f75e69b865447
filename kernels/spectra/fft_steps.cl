// SPDX-License-Identifier: GPL-3.0-or-later
// What a fused kernel loads and stores in each STEP of a pass (see lib/ops/spectra/fft_pass.h).
//
// In step 0 its parts, of LENGTH points, are whole transforms. A longer transform is a matrix. Step 1
// transforms its columns and leaves them in `work`, times `turns`; step 2 transforms its rows. On a
// round trip the rows come back at once, and step 3 is the mirror image of step 1.

#define PARTS (SIZE / LENGTH)
#define THERE_AND_BACK (ROUND_TRIP && (STEP == 0 || STEP == 2))

// What this step does for a guarded pass.
#ifndef PASS_GUARDED
#define PASS_GUARDED 0
#endif
#define FINDS_RANGE (PASS_GUARDED && !INVERSE && STEP <= 1)
#define INSPECTS                                                                                   \
    (PASS_GUARDED && (ROUND_TRIP ? STEP == 0 || STEP == 3 : INVERSE && STEP != 1))

#if STEP == 0
#define STEP_PARAMETERS PASS_PARAMETERS
#define STEP_ARGUMENTS PASS_ARGUMENTS
#define IN_TRANSFORM PASS_ARGUMENTS, part
#define IN_PASS IN_TRANSFORM, index
#else
#define STEP_PARAMETERS                                                                            \
    PASS_PARAMETERS, global float2 *NO_ALIAS work, global const float2 *NO_ALIAS turns, uint earlier
#define STEP_ARGUMENTS PASS_ARGUMENTS, work, turns, earlier
#define IN_TRANSFORM PASS_ARGUMENTS, earlier + part / PARTS
#define IN_PASS IN_TRANSFORM, index * PARTS + part % PARTS
#define IN_COLUMN (work + part * LENGTH)[index]
#define IN_ROW (work + (part / PARTS * SIZE + part % PARTS))[index * PARTS]
#define TURN(index) (turns + part % PARTS * LENGTH)[index]
#if !WIDE && SIZE >= 1 << 18 // The few entries that are then read stay in a GPU's cache.
#define TURNED(value)                                                                              \
    complex_multiply(value, complex_multiply(TURN(index % 32), TURN(index / 32 * 32)))
#else
#define TURNED(value) complex_multiply(value, TURN(index))
#endif
#endif

INLINE float2 step_load(STEP_PARAMETERS, uint part, uint index)
{
#if STEP == 2
    return IN_ROW;
#elif STEP == 3
    return TURNED(IN_COLUMN);
#else
    return ENTER(pass_load(IN_PASS));
#endif
}

#if THERE_AND_BACK
INLINE float2 step_between(STEP_PARAMETERS, uint part, uint index, float2 value)
{
    return pass_between(IN_PASS, value).yx;
}
#endif

INLINE void step_store(STEP_PARAMETERS, uint part, uint index, float2 value)
{
#if STEP == 1
    IN_COLUMN = TURNED(value);
#elif STEP == 2 && ROUND_TRIP
    IN_ROW = value;
#else
    pass_store(IN_PASS, LEAVE(value));
#endif
}

#if PASS_GUARDED
INLINE uint size_of_point(float2 value)
{
    return PASS_SIZE(magnitude_bits(value.x), magnitude_bits(value.y));
}
#endif

#if INSPECTS
// `own_range` counts only if this step has found one.
INLINE uint step_limit(STEP_PARAMETERS, uint part, uint2 own_range)
{
    return pass_limit(PASS_ARGUMENTS, FINDS_RANGE ? own_range : pass_noted_range(IN_TRANSFORM));
}

INLINE void step_inspect(STEP_PARAMETERS, uint part, uint index, uint limit)
{
    pass_inspect(IN_PASS, limit);
}
#elif FINDS_RANGE
INLINE void step_note_range(STEP_PARAMETERS, uint part, uint2 range)
{
    pass_note_range(IN_TRANSFORM, range);
}
#endif

// SPDX-License-Identifier: GPL-3.0-or-later
// A step (see fft_steps.cl) whose parts are transformed inside one work-group, by Stockham's method.
//
// A group has LANES parts, and THREADS work-items for each. In a stage, each work-item does one
// butterfly or a few rounds of them in its registers, and between stages points change hands in local
// memory. Neighbouring work-items have neighbouring points of one part or, in a stage that lies
// `across`, the same points of neighbouring parts. That keeps loads and stores contiguous.
//
// The host lists each stage but the last, with its joint to the next, in JOINTS. The way back of a
// round trip is the transpose of the way there, so it starts from the same registers.

#define GROUP (LANES * THREADS)
#define BUTTERFLIES (LENGTH / radix)
#define ROUNDS ((BUTTERFLIES + THREADS - 1) / THREADS)

#if WHOLE_POINTS
#define CELL float2
#else // Real and imaginary parts go in turn, which halves the local memory.
#define CELL float
#endif

INLINE uint lane_of(uint id, const bool across)
{
    return LANES == 1 ? 0 : across ? id % LANES : id / THREADS;
}

INLINE uint turn_of(uint id, const bool across, int round)
{
    return (LANES == 1 ? id : across ? id / LANES : id % THREADS) + round * THREADS;
}

INLINE bool is_busy(uint id, const bool across, int round, const int radix)
{
    return (round + 1) * THREADS <= BUTTERFLIES || turn_of(id, across, round) < BUTTERFLIES;
}

// An idle work-item repeats the last butterfly, and stores nothing.
INLINE uint butterfly_of(uint id, const bool across, int round, const int radix)
{
    return is_busy(id, across, round, radix) ? turn_of(id, across, round) : BUTTERFLIES - 1;
}

// Most twiddles are the product of two, which costs less than a load.
INLINE void twiddle(float2* x, global const float2* twiddles, const uint span, const int radix)
{
    float2 w[POINTS];
#pragma unroll
    for (int r = 1; r < radix; ++r) {
        w[r] = r < 4 || r % 4 == 0 ? twiddles[r * span] : complex_multiply(w[r % 4], w[r - r % 4]);
        x[r] = complex_multiply(x[r], w[r]);
    }
}

// Combines transforms of `span` points into ones `radix` times as long.
INLINE void combine(float2* v, uint id, global const float2* twiddles, const bool back,
                    const uint span, const int radix, const bool across)
{
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const uint k = butterfly_of(id, across, round, radix) % span;
        if (span > 1 && !back) {
            twiddle(v + round * radix, twiddles + k, span, radix);
        }
        dft(v + round * radix, radix);
        if (span > 1 && back) {
            twiddle(v + round * radix, twiddles + k, span, radix);
        }
    }
}

// Result r of a stage's butterfly b lies at r * pitch + lane * lane_step + b * step. Where local
// memory is too small for that, the early butterflies go through it in PIECES, one after the other.
// The first piece is the first rounds of the early stage, and the first points of each late butterfly.
#define JOINT_PARAMETERS                                                                           \
    const uint span, const int early_radix, const bool early_across, const int late_radix,         \
        const bool late_across, const uint pitch, const uint lane_step, const uint step
#define JOINT_ARGUMENTS                                                                            \
    span, early_radix, early_across, late_radix, late_across, pitch, lane_step, step

// Writes or reads the points of the early or the late stage of a joint.
INLINE void move(float2* v, uint id, local CELL* cells, const bool late, const bool writing,
                 const bool real, const int piece, JOINT_PARAMETERS)
{
    const int radix = late ? late_radix : early_radix;
    const bool across = late ? late_across : early_across;
    const uint stride = late ? BUTTERFLIES / early_radix * step : pitch;
#pragma unroll
    for (int i = 0; i < ROUNDS * radix; ++i) {
        if ((late ? i % radix * PIECES / radix : i / radix * PIECES / ROUNDS) != piece) {
            continue;
        }
        const uint b = butterfly_of(id, across, i / radix, radix);
        const uint first = late ? b / span % early_radix * pitch +
                                      (b / (span * early_radix) * span + b % span) * step
                                : b * step;
        const int skipped = piece * (LENGTH / early_radix / PIECES) * step;
        local CELL* cell =
            cells + (lane_of(id, across) * lane_step + first) + (int)(i % radix * stride - skipped);
#if WHOLE_POINTS
        if (!writing) {
            v[i] = *cell;
        } else if (is_busy(id, across, i / radix, radix)) {
            *cell = v[i];
        }
#else
        if (!writing) {
            v[i] = real ? (float2)(*cell, v[i].y) : (float2)(v[i].x, *cell);
        } else if (is_busy(id, across, i / radix, radix)) {
            *cell = real ? v[i].x : v[i].y;
        }
#endif
    }
}

INLINE void exchange(float2* v, uint id, local CELL* cells, const bool back, const bool real,
                     JOINT_PARAMETERS)
{
#if PIECES > 1 // The first piece is read before the last has been written.
    float2 given[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        given[i] = v[i];
    }
#else
    float2* const given = v;
#endif
#pragma unroll
    for (int piece = 0; piece < PIECES; ++piece) {
        if (back || !real || span > 1 || piece > 0) {
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        move(given, id, cells, back, true, real, piece, JOINT_ARGUMENTS);
        barrier(CLK_LOCAL_MEM_FENCE);
        move(v, id, cells, !back, false, real, piece, JOINT_ARGUMENTS);
    }
}

INLINE void stage(float2* v, uint id, local CELL* cells, global const float2* twiddles,
                  const bool back, JOINT_PARAMETERS)
{
    if (!back) {
        combine(v, id, twiddles, false, span, early_radix, early_across);
    }
    exchange(v, id, cells, back, true, JOINT_ARGUMENTS);
    if (!WHOLE_POINTS) {
        exchange(v, id, cells, back, false, JOINT_ARGUMENTS);
    }
    if (back) {
        combine(v, id, twiddles, true, span, early_radix, early_across);
    }
}

// Surplus lanes must still reach the barriers, so they repeat the last part.
#define WANTED(across) ((uint)get_group_id(0) * LANES + lane_of(id, across))
#define POINT_AT(across)                                                                           \
    STEP_ARGUMENTS, min(WANTED(across), parts - 1),                                                \
        butterfly_of(id, across, i / radix, radix) + i % radix * BUTTERFLIES

// The ranges of a guarded pass. Each is kept in two pieces, so that fewer work-items contend for a
// word. Lanes that are columns of one transform share theirs.
#define RANGES (STEP == 1 && PARTS % LANES == 0 ? 1 : LANES)

#if FINDS_RANGE
INLINE void clear_ranges(local uint* found, uint id)
{
#pragma unroll
    for (uint done = 0; done < 4 * RANGES; done += GROUP) {
        if (done + id < 4 * RANGES) {
            found[done + id] = 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void add_to_range(local uint* found, uint id, const float2* v)
{
    const int radix = FIRST_RADIX;
    uint largest = 0;
    uint smallest = UINT_MAX;
#pragma unroll
    for (int i = 0; i < ROUNDS * radix; ++i) {
        largest = max(largest, larger_part_bits(v[i]));
        smallest = min(smallest, size_of_point(v[i]));
    }
    found += lane_of(id, ACROSS_IN) % RANGES * 4 + turn_of(id, ACROSS_IN, 0) % 2 * 2;
    atomic_max(found, largest);
    atomic_max(found + 1, ~smallest);
    if (LENGTH == FIRST_RADIX) { // Otherwise the first joint has a barrier.
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE uint2 range_of_lane(local const uint* found, uint lane)
{
    const uint4 pieces = vload4(lane % RANGES, found);
    return max(pieces.lo, pieces.hi);
}
#endif

#if INSPECTS
#if POINTS > 32
typedef ulong point_mask;
#else
typedef uint point_mask;
#endif

INLINE void inspect_results(STEP_PARAMETERS, uint parts, uint id, const float2* v, uint limit,
                            const int radix, const bool across)
{
    point_mask small = 0; // Few points are, and a loop over a mask takes few registers.
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        small |= i < ROUNDS * radix && size_of_point(v[i]) < limit ? (point_mask)1 << i : 0;
    }
    while (small != 0) {
        const int i = 8 * sizeof(small) - 1 - clz(small);
        small -= (point_mask)1 << i;
        step_inspect(POINT_AT(across), limit);
    }
}
#endif

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fft_group(STEP_PARAMETERS, global const float2* restrict twiddles, uint parts)
{
    local CELL cells[CELLS];
    uint id = get_local_id(0);
#if FINDS_RANGE
    local uint found[4 * RANGES];
    clear_ranges(found, id);
#endif
    float2 v[POINTS];
    UNROLLED_FOR(i, POINTS, {
        const int radix = FIRST_RADIX;
        v[i] = i < ROUNDS * radix ? step_load(POINT_AT(ACROSS_IN)) : (float2)0;
    })
#if FINDS_RANGE
    add_to_range(found, id, v);
#endif
#define THERE(a, b, c, d, e, f, g, h) stage(v, id, cells, twiddles, false, a, b, c, d, e, f, g, h);
    JOINTS(THERE)
    combine(v, id, twiddles, false, LENGTH / LAST_RADIX, LAST_RADIX, ACROSS_OUT);

#if THERE_AND_BACK
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        const int radix = LAST_RADIX;
        if (i < ROUNDS * radix) {
            v[i] = step_between(POINT_AT(ACROSS_OUT), v[i]);
        }
    }
    // It adds nothing, but a compiler cannot know that, and so keeps no twiddles of the way there.
    twiddles += parts == 0;
#if defined(CLDSP_LEAST_SUB_GROUP) || defined(CLDSP_MESA) // Nor, where registers are few, its addresses.
    id += parts == 0;
#endif
    combine(v, id, twiddles, true, LENGTH / LAST_RADIX, LAST_RADIX, ACROSS_OUT);
#define BACK(a, b, c, d, e, f, g, h) stage(v, id, cells, twiddles, true, a, b, c, d, e, f, g, h);
    JOINTS_BACK(BACK)
#endif

    const int radix = THERE_AND_BACK ? FIRST_RADIX : LAST_RADIX;
    const bool across = THERE_AND_BACK ? ACROSS_IN : ACROSS_OUT;
    if (WANTED(across) < parts) {
        UNROLLED_FOR(i, POINTS, {
            if (i < ROUNDS * radix && is_busy(id, across, i / radix, radix)) {
                step_store(POINT_AT(across), v[i]);
            }
        })
#if FINDS_RANGE
        const uint2 range = range_of_lane(found, lane_of(id, across));
#else
        const uint2 range = 0;
#endif
#if INSPECTS
        const uint limit = step_limit(STEP_ARGUMENTS, WANTED(across), range);
        if (limit > 0) {
            inspect_results(STEP_ARGUMENTS, parts, id, v, limit, radix, across);
        }
#elif FINDS_RANGE
        if (turn_of(id, across, 0) == 0 && lane_of(id, across) < RANGES) {
            step_note_range(STEP_ARGUMENTS, WANTED(across), range);
        }
#endif
    }
}

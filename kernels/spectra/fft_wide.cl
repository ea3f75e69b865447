// SPDX-License-Identifier: GPL-3.0-or-later
// A step (see fft_steps.cl) for CPUs: one work-item transforms eight parts side by side, one in each
// pair of lanes of its vector registers, in place in local memory. The host lists the STAGES.

// Gaps keep points that lie a power of two apart from sharing a set of the cache.
INLINE uint row_of(uint place) { return place + (LENGTH % 64 == 0 ? place / FIRST_RADIX : 0); }

// Where a point must lie for the stages to leave the result in order: its digits reversed.
INLINE uint scrambled(uint index)
{
    uint place = 0;
#define DIGIT(span, radix)                                                                         \
    place += index % radix * span;                                                                 \
    index /= radix;
    STAGES_BACK(DIGIT)
    return place;
}

// Combines transforms of `span` points into longer ones. With `splitting` it is the mirror image,
// and such stages in reverse order take points in order to a scrambled result.
INLINE void stage(local POINT* rows, global const float2* twiddles, const uint span,
                  const int radix, const bool splitting)
{
    for (uint butterfly = 0; butterfly < LENGTH / radix; ++butterfly) {
        const uint k = butterfly % span;
        local POINT* first = rows + row_of((butterfly - k) * radix + k);
        POINT x[FIRST_RADIX];
#pragma unroll
        for (int r = 0; r < FIRST_RADIX; ++r) {
            if (r < radix) {
                x[r] = first[row_of(r * span)];
                if (!splitting && span > 1 && r > 0) {
                    x[r] = point_twiddle(x[r], twiddles[r * span + k]);
                }
            }
        }
        dft(x, radix);
#pragma unroll
        for (int r = 0; r < FIRST_RADIX; ++r) {
            if (r < radix) {
                first[row_of(r * span)] = splitting && span > 1 && r > 0
                                              ? point_twiddle(x[r], twiddles[r * span + k])
                                              : x[r];
            }
        }
    }
}

// Turns eight neighbouring points of each part into eight rows, or back.
INLINE void transpose(POINT* x)
{
#pragma unroll
    for (int round = 0; round < 3; ++round) {
        POINT y[8];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            y[i] = (POINT)(x[2 * i].s014589cd, x[2 * i + 1].s014589cd);
            y[i + 4] = (POINT)(x[2 * i].s2367abef, x[2 * i + 1].s2367abef);
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            x[i] = y[i];
        }
    }
}

#if PASS_GUARDED
INLINE uint16 bits_of_row(POINT row) { return as_uint16(row) & MAGNITUDE_BITS; }

// Each point's size, in the places of both its parts.
INLINE uint16 sizes_of_row(POINT row)
{
    return PASS_SIZE(bits_of_row(row), bits_of_row(row).s1032547698badcfe);
}
#endif

#if FINDS_RANGE
INLINE uint16 ranges_of_lanes(local const POINT* rows)
{
    uint16 largest = 0;
    uint16 smallest = UINT_MAX;
    for (uint place = 0; place < LENGTH; ++place) {
        largest = GREATER(largest, bits_of_row(rows[row_of(place)]));
        smallest = LESSER(smallest, sizes_of_row(rows[row_of(place)]));
    }
    largest = GREATER(largest, largest.s1032547698badcfe);
    largest.odd = ~smallest.odd;
    return largest;
}
#endif

#if INSPECTS
// `limits` has each lane's twice. This finds lanes by a mask, as a branch for each would be slow.
INLINE void inspect_row(STEP_PARAMETERS, uint first_part, uint index, POINT row, const uint* limits)
{
    const int16 small = (as_int16(sizes_of_row(row) - vload16(0, limits)) >> 31) &
                        (int16)(1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 128, 128);
    const int4 four = (small.lo | small.hi).lo | (small.lo | small.hi).hi;
    for (uint mask = four.x | four.z; mask != 0;) {
        const uint lane = 31 - clz(mask);
        mask -= 1U << lane;
        step_inspect(STEP_ARGUMENTS, first_part + lane, index, limits[2 * lane]);
    }
}
#endif

#define IN_RUNS (PASS_HAS_RUNS && STEP == 0)
#define EACH_LANE(f)                                                                               \
    (POINT)(f(0, s01), f(1, s23), f(2, s45), f(3, s67), f(4, s89), f(5, sab), f(6, scd), f(7, sef))

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
fft_wide(STEP_PARAMETERS, global const float2* restrict twiddles, uint parts)
{
    local POINT rows[LENGTH + LENGTH / FIRST_RADIX];
    // The last work-item's surplus lanes repeat the last part.
    const uint first_part = 8 * get_global_id(0);
    const uint last_lane = min(7U, parts - 1 - first_part);
#define PART(lane) (first_part + min((uint)lane, last_lane))

#if IN_RUNS
    POINT x[8];
    for (uint index = 0; index < LENGTH; index += 8) {
#pragma unroll
        for (int lane = 0; lane < 8; ++lane) {
            x[lane] = pass_load_run(PASS_ARGUMENTS, PART(lane), index);
        }
        transpose(x);
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            rows[row_of(ROUND_TRIP ? index + i : scrambled(index + i))] =
                INVERSE ? exchange_parts(x[i]) : x[i];
        }
    }
#else
#define LOAD(lane, pair) step_load(STEP_ARGUMENTS, PART(lane), index)
    for (uint index = 0; index < LENGTH; ++index) {
        rows[row_of(THERE_AND_BACK ? index : scrambled(index))] = EACH_LANE(LOAD);
    }
#endif
#if FINDS_RANGE || INSPECTS
    uint found[16] = { 0 };
#endif
#if FINDS_RANGE
    vstore16(ranges_of_lanes(rows), 0, found);
#endif
#if INSPECTS
    uint limits[16] = { 0 };
    bool suspect = false;
    for (uint lane = 0; lane <= last_lane; ++lane) {
        const uint limit = step_limit(STEP_ARGUMENTS, first_part + lane, vload2(lane, found));
        vstore2((uint2)(limit), lane, limits);
        suspect |= limit > 0;
    }
#elif FINDS_RANGE
    for (uint lane = 0; lane <= last_lane; ++lane) {
        step_note_range(STEP_ARGUMENTS, first_part + lane, vload2(lane, found));
    }
#endif
#if THERE_AND_BACK
#define SPLIT(span, radix) stage(rows, twiddles, span, radix, true);
    STAGES_BACK(SPLIT)
#define BETWEEN(lane, pair) step_between(STEP_ARGUMENTS, PART(lane), index, bins.pair)
    for (uint index = 0; index < LENGTH; ++index) {
        const POINT bins = rows[row_of(scrambled(index))];
#if IN_RUNS
        rows[row_of(scrambled(index))] =
            exchange_parts(point_twiddle(bins, pass_response(PASS_ARGUMENTS, index)));
#else
        rows[row_of(scrambled(index))] = EACH_LANE(BETWEEN);
#endif
    }
#endif
#define COMBINE(span, radix) stage(rows, twiddles, span, radix, false);
    STAGES(COMBINE)

#if PASS_TAKES_ROWS && STEP == 0
    pass_store_rows(PASS_ARGUMENTS, first_part, last_lane + 1, rows);
#elif IN_RUNS
    for (uint index = 0; index < LENGTH; index += 8) {
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            const POINT row = rows[row_of(index + i)];
            x[i] = INVERSE || ROUND_TRIP ? exchange_parts(row) : row;
        }
        transpose(x);
#pragma unroll
        for (int lane = 0; lane < 8; ++lane) {
            pass_store_run(PASS_ARGUMENTS, PART(lane), index, x[lane]);
        }
    }
#else
    for (uint index = 0; index < LENGTH; ++index) {
        local const float2* lanes = (local const float2*)(rows + row_of(index));
#pragma unroll
        for (uint lane = 0; lane < 8; ++lane) {
            if (lane <= last_lane) {
                step_store(STEP_ARGUMENTS, first_part + lane, index, lanes[lane]);
            }
        }
    }
#endif
#if INSPECTS
    for (uint index = 0; index < LENGTH && suspect; ++index) {
        inspect_row(STEP_ARGUMENTS, first_part, index, rows[row_of(index)], limits);
    }
#endif
}

// SPDX-License-Identifier: GPL-3.0-or-later
// A pass (see lib/ops/spectra/fft_pass.h) for CPUs: one work-item does eight transforms side by side, one
// in each pair of lanes of its vector registers, in place in local memory.

#define ROWS (SIZE + SIZE / 16)
#define LAST_SPAN (SIZE > 4096 ? 4096 : SIZE > 256 ? 256 : SIZE > 16 ? 16 : 1)

// Gaps keep points that lie a power of two apart from sharing a set of the cache.
INLINE uint row_of(uint place) { return place + place / 16; }

// Where a point must lie for the stages to leave the result in order: its digits reversed.
INLINE uint scrambled(uint index)
{
    uint place = index % (SIZE / LAST_SPAN) * LAST_SPAN;
    index /= SIZE / LAST_SPAN;
#pragma unroll
    for (uint span = LAST_SPAN / 16; span > 0; span /= 16) {
        place += index % 16 * span;
        index /= 16;
    }
    return place;
}

// Combines transforms of `span` points into longer ones. With `splitting` it is the mirror image,
// and such stages in reverse order take points in order to a scrambled result.
INLINE void stage(local POINT* rows, global const float2* twiddles, const uint span,
                  const bool splitting)
{
    const int radix = span == LAST_SPAN ? SIZE / span : 16;
    if (span > LAST_SPAN) {
        return;
    }
    for (uint butterfly = 0; butterfly < SIZE / radix; ++butterfly) {
        const uint k = butterfly % span;
        local POINT* first = rows + row_of((butterfly - k) * radix + k);
        POINT x[16];
#pragma unroll
        for (int r = 0; r < 16; ++r) {
            if (r < radix) {
                x[r] = first[row_of(r * span)];
                if (!splitting && span > 1 && r > 0) {
                    x[r] = point_twiddle(x[r], twiddles[r * span + k]);
                }
            }
        }
        dft(x, radix);
#pragma unroll
        for (int r = 0; r < 16; ++r) {
            if (r < radix) {
                first[row_of(r * span)] = splitting && span > 1 && r > 0
                                              ? point_twiddle(x[r], twiddles[r * span + k])
                                              : x[r];
            }
        }
    }
}

#define EACH_LANE(f)                                                                               \
    (POINT)(f(0, s01), f(1, s23), f(2, s45), f(3, s67), f(4, s89), f(5, sab), f(6, scd), f(7, sef))

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
fft_wide(PASS_PARAMETERS, global const float2* restrict twiddles, uint transforms)
{
    local POINT rows[ROWS];
    // The last work-item's surplus lanes repeat the last transform.
    const uint first = 8 * get_global_id(0);
    const uint last_lane = min(7U, transforms - 1 - first);
#define TRANSFORM(lane) (first + min((uint)lane, last_lane))

#define LOAD(lane, pair) ENTER(pass_load(PASS_ARGUMENTS, TRANSFORM(lane), index))
    for (uint index = 0; index < SIZE; ++index) {
        rows[row_of(ROUND_TRIP ? index : scrambled(index))] = EACH_LANE(LOAD);
    }
#if ROUND_TRIP
    stage(rows, twiddles, 4096, true);
    stage(rows, twiddles, 256, true);
    stage(rows, twiddles, 16, true);
    stage(rows, twiddles, 1, true);
#define BETWEEN(lane, pair) pass_between(PASS_ARGUMENTS, TRANSFORM(lane), index, bins.pair).yx
    for (uint index = 0; index < SIZE; ++index) {
        const POINT bins = rows[row_of(scrambled(index))];
        rows[row_of(scrambled(index))] = EACH_LANE(BETWEEN);
    }
#endif
    stage(rows, twiddles, 1, false);
    stage(rows, twiddles, 16, false);
    stage(rows, twiddles, 256, false);
    stage(rows, twiddles, 4096, false);

    for (uint index = 0; index < SIZE; ++index) {
        local const float2* lanes = (local const float2*)(rows + row_of(index));
#pragma unroll
        for (uint lane = 0; lane < 8; ++lane) {
            if (lane <= last_lane) {
                pass_store(PASS_ARGUMENTS, first + lane, index, LEAVE(lanes[lane]));
            }
        }
    }
}

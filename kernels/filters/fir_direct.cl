// SPDX-License-Identifier: GPL-3.0-or-later
// FIR filter in direct form, with decimation, interpolation and several channels.
//
// `taps` holds `length` reversed taps for each channel and phase. Output m is their product with
// the samples from (offset + m * decimation) / interpolation on.
//
// On a GPU, loads cost more than products. So a work-item makes SHARE outputs that lie `apart`, a
// multiple of the interpolation. They have the same taps, and their samples lie a `period` apart.
// It takes the taps in steps of that period, and then each step needs only one new sample for all
// of its outputs. The remainder of a tap's index by the period is its place. LANES neighbouring
// work-items, a team, share out the places. The outputs of a work-group are a tile.

#define TEAMS (GROUP / LANES)
#define FOR_EACH_OUTPUT(i) _Pragma("unroll") for (int i = 0; i < SHARE; ++i)

#if COMPLEX_TAPS
#define TAP float2
#else
#define TAP float
#endif

INLINE SAMPLE add_product(SAMPLE sum, INPUT x, TAP tap)
{
#if COMPLEX_TAPS && !REAL_INPUT
    return sum + x.x * tap + x.y * (float2)(-tap.y, tap.x);
#else
    return sum + x * tap;
#endif
}

INLINE uint first_output(uint team, uint apart)
{
    return SHARE == 1 ? team : team / apart * apart * SHARE + team % apart;
}

// What tap k meets in a work-item's output i. Outputs from `count` on are made too, and not stored.
#define SAMPLE_FOR(i, k) in[min(start + (i) * period + (k), available - 1) * vlen]

// Takes one tap. `recent` is a ring that comes full circle in SHARE turns, which is 8 where this is
// used. They are written out, as only constant indices keep it in registers.
#define TURN(turn)                                                                                 \
    if (k < length) {                                                                              \
        recent[(turn + SHARE - 1) % SHARE] = SAMPLE_FOR(SHARE - 1, k);                             \
        const TAP tap = taps[k];                                                                   \
        FOR_EACH_OUTPUT(i) part[i] = add_product(part[i], recent[(turn + i) % SHARE], tap);        \
        k += period;                                                                               \
    }

#define DIRECT_PARAMETERS                                                                          \
    global const INPUT *NO_ALIAS in, uint available, global const TAP *NO_ALIAS taps, uint length, \
        uint decimation, uint interpolation, uint apart, uint period, uint offset,                 \
        global SAMPLE *NO_ALIAS out, uint out_pitch, uint count, BANK_PARAMETERS
#define DIRECT_ARGUMENTS                                                                           \
    in, available, taps, length, decimation, interpolation, apart, period, offset, out, out_pitch, \
        count, BANK_ARGUMENTS

// Lanes leave their sums in a row for each output, of an odd length so that neighbours start in
// different banks.
#define ROW (LANES | 1)
#define ROW_CELLS (LANES == 1 ? 1 : TEAMS * SHARE * ROW)

INLINE void make_tile(CHAIN_PARAMETERS DIRECT_PARAMETERS, uint tile, local SAMPLE* rows)
{
    const uint lane = get_local_id(0) % LANES;
    const uint team = tile * TEAMS + get_local_id(0) / LANES;
    vlen = MANY_STREAMS ? vlen : 1; // Neighbouring teams take neighbouring streams.
    in += team % vlen;
    const uint first = first_output(team / vlen, apart);
    const uint channel = get_group_id(1);

    taps += channel * interpolation * length;
#if INTERPOLATING
    const ulong position = offset + (ulong)min(first, count - 1) * decimation;
    const uint start = position / interpolation;
    taps += ((uint)position - start * interpolation) * length;
#else
    const uint start = offset + min(first, count - 1) * decimation;
#endif

    SAMPLE sum[SHARE];
    FOR_EACH_OUTPUT(i) sum[i] = 0;
#if WIDE // Then LANES is 1.
    global const INPUT* windows[SHARE];
    FOR_EACH_OUTPUT(i) windows[i] = in + min(start + i * period, available - length);
    for (uint done = 0; done < length && length >= 8;) {
        WIDE_SUM part[SHARE];
        FOR_EACH_OUTPUT(i) part[i] = 0;
        for (const uint end = min(length - 7, done + 8 * SUM_BLOCK); done < end; done += 8) {
            const WIDE_TAPS eight = eight_taps(taps + done);
            FOR_EACH_OUTPUT(i) part[i] = add_eight(part[i], windows[i] + done, eight);
        }
        if (done < length && length - done < 8) {
            const WIDE_TAPS eight = last_taps(eight_taps(taps + length - 8), length - done);
            FOR_EACH_OUTPUT(i) part[i] = add_eight(part[i], windows[i] + length - 8, eight);
            done = length;
        }
        FOR_EACH_OUTPUT(i) sum[i] += wide_total(part[i]);
    }
    for (uint k = 0; k < length && length < 8; ++k) {
        FOR_EACH_OUTPUT(i) sum[i] = add_product(sum[i], windows[i][k], taps[k]);
    }
#else
    // A round takes up to SHARE taps of a place, and then perhaps moves on to the next place. A loop
    // for each would be plainer, but llvmpipe abandons a work-item after 65,535 rounds of all loops.
    INPUT recent[SHARE];
    const uint places = min(period, length);
    for (uint place = lane, k = lane; place < places;) {
        SAMPLE part[SHARE];
        FOR_EACH_OUTPUT(i) part[i] = 0;
        for (uint round = 0; round < SUM_BLOCK / SHARE && place < places; ++round) {
            if (k == place) {
                FOR_EACH_OUTPUT(i) if (i < SHARE - 1) {
                    recent[i] = SAMPLE_FOR(i, k);
                }
            }
            TURN(0) TURN(1) TURN(2) TURN(3) TURN(4) TURN(5) TURN(6) TURN(7)
            if (k >= length) {
                k = place += LANES;
            }
        }
        FOR_EACH_OUTPUT(i) sum[i] += part[i];
    }
#endif

    out += channel * out_pitch;
#if LANES == 1
    FOR_EACH_OUTPUT(i) {
        const uint output = first + i * apart;
        if (output < count) {
            chain_store(out, output * OUT_STEP + team % vlen,
                        tuned(BANK_ARGUMENTS, channel, output, sum[i]));
        }
    }
#else
    FOR_EACH_OUTPUT(i) rows[(get_local_id(0) / LANES * SHARE + i) * ROW + lane] = sum[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint row = get_local_id(0); row < TEAMS * SHARE; row += GROUP) {
        const uint maker = tile * TEAMS + row / SHARE;
        const uint output = first_output(maker / vlen, apart) + row % SHARE * apart;
        SAMPLE value = 0;
#if LISTED // If this is unrolled in full, Intel's compiler 20.44 spills registers.
#pragma unroll 8
#endif
        for (int i = 0; i < LANES; ++i) {
            value += rows[row * ROW + i];
        }
        if (output < count) {
            chain_store(out, output * OUT_STEP + maker % vlen,
                        tuned(BANK_ARGUMENTS, channel, output, value));
        }
    }
#endif
}

#if LISTED
// Makes the tiles in entries `begin` to `end` of a list, as far as it reaches.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fir_direct(global const uint* restrict list, global const uint* restrict lengths, uint which_length,
           uint begin, uint end, uint groups, DIRECT_PARAMETERS)
{
    local SAMPLE rows[ROW_CELLS];
    end = min(end, lengths[which_length]);
    for (uint entry = begin + get_group_id(0); entry < end; entry += groups) {
        make_tile(DIRECT_ARGUMENTS, list[entry], rows);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#else
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fir_direct(CHAIN_PARAMETERS DIRECT_PARAMETERS)
{
    local SAMPLE rows[ROW_CELLS];
    make_tile(CHAIN_ARGUMENTS DIRECT_ARGUMENTS, get_group_id(0), rows);
}
#endif

// SPDX-License-Identifier: GPL-3.0-or-later
// Looks closer at the cells that overlap-save has doubted (see fir_guard.cl), one in each
// work-item. Unless the window of each output can be shown to reach the limit, the tiles of
// fir_direct.cl that hold the cell go on a list. It also clears the doubts and the ranges for the
// next launch.

// Whether the terms that the probes pick from one window add up to `limit`. Each costs one of
// `budget`.
INLINE bool reaches(global const INPUT* in, uint stride, uint newest, global const probe* probes,
                    uint count, float limit, uint* budget)
{
    float sum = 0;
    for (uint i = 0; i < count && *budget > 0 && sum < limit; ++i, --*budget) {
        sum += term_size(in, stride, newest, probes[i]);
    }
    return sum >= limit;
}

// The same for all outputs from `first` to `end`, by two probes. That clears most cells of a noisy
// signal, and its loads need not wait for each other.
INLINE bool all_reach(global const INPUT* in, uint stride, uint history, uint decimation, uint first,
                      uint end, probe one, probe other, float limit)
{
    uint short_windows = 0;
#pragma unroll
    for (uint i = 0; i < CELL_OUTPUTS; ++i) {
        const uint newest = history + min(first + i, end - 1) * decimation;
        short_windows +=
            term_size(in, stride, newest, one) + term_size(in, stride, newest, other) < limit;
    }
    return short_windows == 0;
}

// `probes` has two or more of the largest taps, largest first. The `shared_probes` after those
// serve `span` outputs, which are whole cells: each has the least of the taps that they apply to
// one sample.
//
// A tile is on the list if its mark is this launch's `serial`. Launches take turns with two
// `lengths`.
kernel void fir_check(global const INPUT* restrict in, uint history, uint decimation, uint count,
                      uint vlen, global uint2* restrict ranges, uint blocks,
                      global ushort2* restrict doubts, global const probe* restrict probes,
                      uint own_probes, uint shared_probes, uint span, uint apart, uint stretch,
                      uint teams, uint serial, global uint* marks, global uint* restrict list,
                      uint tiles, global uint* lengths)
{
    const uint cell = get_global_id(0);
    if (cell == 0) {
        lengths[(serial + 1) % 2] = 0;
    }
    if (cell < blocks) {
        ranges[cell] = 0;
    }
    const uint first = cell / VLEN * CELL_OUTPUTS;
    const uint limit = first < count ? (uint)max(doubts[cell].x, doubts[cell].y) << 16 : 0;
    if (limit == 0) {
        return;
    }
    doubts[cell] = (ushort2)(0);

    in += cell % VLEN;
    const uint end = min(first + CELL_OUTPUTS, count);
    uint output = first;
    if (limit != NOTHING_SAFE) {
        uint budget = shared_probes + 2 * own_probes + 16 * CELL_OUTPUTS;
        if (reaches(in, VLEN, history + first / span * span * decimation, probes + own_probes,
                    shared_probes, as_float(limit), &budget) ||
            all_reach(in, VLEN, history, decimation, first, end, probes[0], probes[1],
                      as_float(limit))) {
            return;
        }
        while (output < end && reaches(in, VLEN, history + output * decimation, probes, own_probes,
                                       as_float(limit), &budget)) {
            ++output;
        }
    }

    for (uint last = UINT_MAX; output < end; ++output) {
        const uint tile = ((output / stretch * apart + output % apart) * VLEN + cell % VLEN) / teams;
        if (tile != last && atomic_xchg(marks + tile, serial) != serial) {
            list[min(atomic_inc(lengths + serial % 2), tiles - 1)] = tile;
        }
        last = tile;
    }
}

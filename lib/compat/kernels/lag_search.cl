// SPDX-License-Identifier: GPL-3.0-or-later
// The best normalised correlation at a whole lag, as lib/compat/lag_search.h defines it.
//
// For each frame and input, `energies` has two rows of reach + 1 values: the frame's energy without
// its last k samples, and without its first k.

#define NO_SCORE (-2.0f)

// The correlations come from transforms, whose rounding error scales with the whole frames. An
// overlap this much weaker than they are would score by that error.
#define FAINTEST 1e-4f

// A work-group makes one row. It only ever adds, so a silent overlap comes to exactly zero.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
sum_energies(global const SAMPLE* restrict in, uint in_pitch, uint inputs, uint start, uint stride,
             uint length, uint reach, global float* restrict energies)
{
    local float shares[GROUP];
    const uint id = get_local_id(0);
    const uint row = get_group_id(0);
    const bool backwards = row % 2;
    in += row / 2 % inputs * in_pitch + start + row / 2 / inputs * stride;

    const uint share = (length + GROUP - 1) / GROUP;
    const uint first = id * share;
    const uint end = min(first + share, length);
    float own = 0;
    for (uint i = first; i < end; ++i) {
        const SAMPLE x = in[backwards ? length - 1 - i : i];
        own += dot(x, x);
    }
    shares[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (end + reach < length) {
        return;
    }
    float before = 0;
    for (uint i = 0; i < id; ++i) {
        before += shares[i];
    }
    own = 0;
    for (uint i = first; i < end; ++i) {
        const SAMPLE x = in[backwards ? length - 1 - i : i];
        own += dot(x, x);
        if (length - 1 - i <= reach) {
            energies[row * (reach + 1) + length - 1 - i] = before + own;
        }
    }
}

// A work-group tries `lags` lags from -reach on, for one frame of one input. The lowest wins a tie.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
best_lag(global const float2* restrict correlations, global const float* restrict energies,
         uint inputs, uint frames, uint reach, uint lags, global int2* restrict results)
{
    local float scores[GROUP];
    local int places[GROUP];
    const uint id = get_local_id(0);
    const uint frame = get_group_id(0) / (inputs - 1);
    const uint other = get_group_id(0) % (inputs - 1);
    const uint row = reach + 1;
    global const float* x = energies + frame * inputs * 2 * row;
    global const float* y = x + (other + 1) * 2 * row;
    correlations += (other * frames + frame) * (2 * reach + 1);
    const float faintest = FAINTEST * sqrt(x[0]) * sqrt(y[0]);

    float best = NO_SCORE;
    int winner = -(int)reach;
    for (uint i = id; i < lags; i += GROUP) {
        const int lag = (int)i - (int)reach;
        const float full =
            lag < 0 ? sqrt(x[-lag]) * sqrt(y[row - lag]) : sqrt(x[row + lag]) * sqrt(y[lag]);
        // The correlator counts a late input as a positive lag.
        const float sum = correlations[2 * reach - i].x;
        const float score = full > faintest ? clamp(sum / full, -1.0f, 1.0f) : NO_SCORE;
        if (score > best) {
            best = score;
            winner = lag;
        }
    }
    scores[id] = best;
    places[id] = winner;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id == 0) {
        for (int i = 1; i < GROUP; ++i) {
            if (scores[i] > best || (scores[i] == best && places[i] < winner)) {
                best = scores[i];
                winner = places[i];
            }
        }
        results[get_group_id(0)] = (int2)(as_int(best), winner);
    }
}

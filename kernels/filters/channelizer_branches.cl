// SPDX-License-Identifier: GPL-3.0-or-later
// The polyphase filters of a channelizer: `channels` sums for each step, ready to be transformed.
//
// Step m ends at sample `newest` + m * hop. Branch k sums taps k, k + channels ... A work-item does
// one branch for TILE steps that lie `period` apart, which is `channels` samples. Those steps use
// the same samples, each shifted by one tap, so a sample is loaded only once. TILE is 1 if no such
// period exists.

#if LANES == 8 // On a CPU a work-item does eight branches, whose samples are contiguous but reversed.
#define SAMPLES float16
#define TAPS float16
#define samples_at(place) vload16(0, (global const float*)(in + (place)))
#define taps_at(index) vload8(0, taps + (index)).s7766554433221100
#else
#define SAMPLES float2
#define TAPS float
#define samples_at(place) in[place]
#define taps_at(index) taps[index]
#endif

#define SUM_BLOCK (128 / TILE * TILE) // Long sums go in blocks, or rounding errors would add up.

// The first so many lanes are `repeated` from the work-item before, which stores them.
INLINE void store_sums(global float2* row, uint channels, uint first_slot, uint repeated,
                       bool resumes, SAMPLES sum)
{
#if LANES == 1
    row[first_slot] = resumes ? row[first_slot] + sum : sum;
#else
    const union {
        SAMPLES all;
        float2 lanes[LANES];
    } total = { sum };
#pragma unroll
    for (uint lane = 0; lane < LANES; ++lane) {
        const uint slot = first_slot + lane - (first_slot + lane < channels ? 0 : channels);
        if (lane >= repeated) {
            row[slot] = total.lanes[LANES - 1 - lane] + (resumes ? row[slot] : (float2)0);
        }
    }
#endif
}

kernel void channelizer_branches(global const float2* restrict in, uint available, uint newest,
                                 global const float* restrict taps, uint length, uint channels,
                                 uint hop, uint period, uint rotation, uint steps,
                                 global float2* restrict sums)
{
    // If LANES does not divide the channels, the last work-item repeats some branches.
    const uint across = (channels + LANES - 1) / LANES;
    const uint own_branch = get_global_id(0) % across * LANES;
    const uint branch = min(own_branch, channels - LANES);
    const uint run = get_global_id(0) / across;
    const uint first = run / period * period * TILE + run % period;
    if (first >= steps) {
        return;
    }

    // Rotating the sums by the step's time keeps each channel's mixer running across steps.
    const uint time = (rotation + first % channels * hop) % channels;
    const uint first_slot = (branch + channels - time) % channels;

    // Places before the buffer wrap round to far beyond its end. Only unused values lie there.
#define sample_of(tap) (newest + first * hop - (branch + LANES - 1) - (tap) * channels)
#define load_sample(tap)                                                                           \
    (sample_of(tap) <= available - LANES ? samples_at(sample_of(tap)) : (SAMPLES)0)

    // The window of samples moves back by TILE taps at a time.
    SAMPLES x[2 * TILE - 1];
#pragma unroll
    for (uint i = 0; i + 1 < TILE; ++i) {
        x[i] = load_sample(-1 - i);
    }
    for (uint done = 0; done < length;) {
        const bool resumes = done > 0;
        SAMPLES sum[TILE];
#pragma unroll
        for (int j = 0; j < TILE; ++j) {
            sum[j] = 0;
        }
        for (const uint end = min(done + SUM_BLOCK, length); done < end; done += TILE) {
#pragma unroll
            for (uint i = 0; i + 1 < TILE; ++i) {
                x[TILE + i] = x[i];
            }
            TAPS tap[TILE];
#pragma unroll
            for (uint l = 0; l < TILE; ++l) {
                x[TILE - 1 - l] = load_sample(done + l);
                tap[l] = taps_at(min(done + l, length - 1) * channels + branch);
            }
#pragma unroll
            for (int l = 0; l < TILE; ++l) {
                if (done + l < length) {
#pragma unroll
                    for (int j = 0; j < TILE; ++j) {
                        sum[j] += x[TILE - 1 - l + j] * tap[l];
                    }
                }
            }
        }
#pragma unroll
        for (int j = 0; j < TILE; ++j) {
            if (first + j * period < steps) {
                store_sums(sums + (first + j * period) * channels, channels, first_slot,
                           own_branch - branch, resumes, sum[j]);
            }
        }
    }
}

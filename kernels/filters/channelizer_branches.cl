// SPDX-License-Identifier: GPL-3.0-or-later
// The polyphase filters of a channelizer: `channels` sums for each step, ready to be transformed.
//
// Step m ends at sample `newest` + m * hop. Branch k sums taps k, k + channels ... A work-item does
// one branch for TILE steps that lie `period` apart, which is `channels` samples. Those steps use
// the same samples, each shifted by one tap, so a sample is loaded only once. TILE is 1 if no such
// period exists.

#if LANES == 8 // On a CPU a work-item does eight branches, whose samples are contiguous but reversed.
#define SAMPLES float16
#define samples_at(place) vload16(0, (global const float*)(in + (place)))
#define taps_at(index) vload8(0, taps + (index)).s7766554433221100
#else
#define SAMPLES float2
#define samples_at(place) in[place]
#define taps_at(index) taps[index]
#endif

#define SUM_BLOCK (128 / TILE * TILE) // Long sums go in blocks, or rounding errors would add up.

kernel void channelizer_branches(global const float2* restrict in, uint available, uint newest,
                                 global const float* restrict taps, uint length, uint channels,
                                 uint hop, uint period, uint rotation, uint steps,
                                 global float2* restrict sums)
{
    // If LANES does not divide the channels, the last work-item repeats some branches.
    const uint across = (channels + LANES - 1) / LANES;
    const uint branch = min((uint)get_global_id(0) % across * LANES, channels - LANES);
    const uint run = get_global_id(0) / across;
    const uint first = run / period * period * TILE + run % period;
    if (first >= steps) {
        return;
    }

    SAMPLES sum[TILE];
    SAMPLES part[TILE];
#pragma unroll
    for (int j = 0; j < TILE; ++j) {
        sum[j] = part[j] = 0;
    }
    for (uint done = 0; done < length; done += TILE) {
        // An index before the buffer wraps to far beyond its end. Its value is never used.
        const uint oldest =
            newest + first * hop - (branch + LANES - 1) - (done + TILE - 1) * channels;
        SAMPLES x[2 * TILE - 1];
#pragma unroll
        for (int i = 0; i < 2 * TILE - 1; ++i) {
            const uint place = oldest + i * channels;
            x[i] = place <= available - LANES ? samples_at(place) : (SAMPLES)0;
        }
#pragma unroll
        for (int l = 0; l < TILE; ++l) {
            if (done + l < length) {
                const SAMPLES tap = taps_at((done + l) * channels + branch);
#pragma unroll
                for (int j = 0; j < TILE; ++j) {
                    part[j] += x[TILE - 1 - l + j] * tap;
                }
            }
        }
        if ((done + TILE) % SUM_BLOCK == 0) {
#pragma unroll
            for (int j = 0; j < TILE; ++j) {
                sum[j] += part[j];
                part[j] = 0;
            }
        }
    }

    // Rotating the sums by the step's time keeps each channel's mixer running across steps.
    const uint time = (rotation + first % channels * hop) % channels;
    const uint first_slot = (branch + channels - time) % channels;
#pragma unroll
    for (int j = 0; j < TILE; ++j) {
        if (first + j * period < steps) {
#if LANES == 1
            sums[(first + j * period) * channels + first_slot] = sum[j] + part[j];
#else
            const union {
                SAMPLES all;
                float2 lanes[LANES];
            } total = { sum[j] + part[j] };
#pragma unroll
            for (uint lane = 0; lane < LANES; ++lane) {
                const uint slot = first_slot + lane - (first_slot + lane < channels ? 0 : channels);
                sums[(first + j * period) * channels + slot] = total.lanes[LANES - 1 - lane];
            }
#endif
        }
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// The polyphase filters of a synthesizer: output i of each step sums over point i of the last `length`
// transforms. Transforms of twice the `channels` give their two halves in turn, the second first.
//
// A work-item does WIDTH floats of TILE steps that take the same half, so it loads each tap once for
// all. The taps are written twice, once for each part of a sample.

#define JOINED(a, b) a##b
#define OF_WIDTH(name, width) JOINED(name, width)
#define floats OF_WIDTH(float, WIDTH)
#define load OF_WIDTH(vload, WIDTH)
#define store OF_WIDTH(vstore, WIDTH)

#define TILE 4

kernel void synthesizer_branches(global const float* restrict points,
                                 global const float* restrict taps, uint length, uint channels,
                                 uint halves, uint first_half, uint steps, global float* restrict out)
{
    const uint across = 2 * channels / WIDTH;
    const uint place = get_global_id(0) % across;
    const uint run = get_global_id(0) / across;
    const uint first = run / halves * halves * TILE + run % halves;
    if (first >= steps) {
        return;
    }
    const uint column = (first + first_half) % halves * across + place;
    floats sums[TILE];
#pragma unroll
    for (uint j = 0; j < TILE; ++j) {
        sums[j] = 0;
    }
    for (uint k = 0; k < length; ++k) {
        const floats tap = load(k * across + place, taps);
#pragma unroll
        for (uint j = 0; j < TILE; ++j) {
            const uint row = min(first + j * halves, steps - 1) + length - 1 - k;
            sums[j] += tap * load(row * halves * across + column, points);
        }
    }
#pragma unroll
    for (uint j = 0; j < TILE; ++j) {
        if (first + j * halves < steps) {
            store(sums[j], (first + j * halves) * across + place, out);
        }
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Tunes and decimates a stretch of a recording. Every cut-out has another decimation, so nothing
// here is compiled for one.

// Blackman's window on a sinc. Each tap is stored twice, once for each part of a sample.
kernel void design_low_pass(uint reach, float cutoff, uint count, global float2* taps)
{
    const uint i = get_global_id(0);
    if (i < count) {
        const float from_middle = (float)i - reach;
        const float x = from_middle / reach;
        const float window = 0.42f + 0.5f * cospi(x) + 0.08f * cospi(2 * x);
        const float sinc =
            i == reach ? 2 * cutoff : sinpi(2 * cutoff * from_middle) / (M_PI_F * from_middle);
        taps[i] = (float2)(i <= 2 * reach ? sinc * window : 0);
    }
}

// `in` has `present` samples, which follow `missing` ones. All others are zero.
kernel void mix_down(global const uchar* restrict in, uint channel, float zero, float scale,
                     uint missing, uint present, ulong phase, ulong step, uint count,
                     global float2* restrict out)
{
    const uint i = get_global_id(0);
    if (i < count) {
        const float2 x = unpacked(in, min(i - missing, present - 1), channel, zero, scale);
        out[i] = complex_multiply(x, phasor_of_turns(phase + i * step)) *
                 (i - missing < present ? 1.0f : 0.0f);
    }
}

// The taps are so many `runs` of eight.
kernel void decimate(global const float* restrict in, global const float* restrict taps, uint runs,
                     uint decimation, uint count, global float2* restrict out)
{
    const uint i = get_global_id(0);
    if (i < count) {
        float16 sum = 0;
        for (uint run = 0; run < runs; ++run) {
            sum += vload16(run, in + 2 * i * decimation) * vload16(run, taps);
        }
        const float8 eight = sum.lo + sum.hi;
        const float4 four = eight.lo + eight.hi;
        out[i] = four.lo + four.hi;
    }
}

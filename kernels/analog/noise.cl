// SPDX-License-Identifier: GPL-3.0-or-later
// Noise in which each sample follows from its number and a key alone, so any work-item can make it.

#define UNIFORM 0
#define GAUSSIAN 1
#define LAPLACIAN 2
#define IMPULSE 3

// The SplitMix64 generator of Steele, Lea and Flood, at any place in its sequence.
INLINE ulong random_bits(ulong key, ulong number)
{
    ulong z = key + (number + 1) * 0x9e3779b97f4a7c15UL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
    return z ^ z >> 31;
}

// Two independent values. With a `pool`, there are only so many different pairs.
INLINE float2 noise_at(ulong key, ulong number, uint pool, uint kind)
{
    if (pool > 0) {
        number = mul_hi((uint)(random_bits(~key, number) >> 32), pool);
    }
    const uint2 bits = as_uint2(random_bits(key, number));
    const float2 either_way = convert_float2(as_int2(bits)) * 0x1p-31f;
    if (kind == UNIFORM) {
        return either_way;
    }
    const float exponential = -log(((float)bits.x + 0.5f) * 0x1p-32f);
    if (kind == GAUSSIAN) {
        return sqrt(2 * exponential) * phasor(M_PI_F * either_way.y);
    }
    if (kind == LAPLACIAN) {
        return copysign(exponential, either_way.y);
    }
    return M_SQRT2_F * exponential > 9 ? M_SQRT2_F * exponential : 0;
}

kernel void noise(global SAMPLE* restrict out, uint count, ulong key, ulong first, uint pool,
                  uint kind, float amplitude)
{
    const uint i = get_global_id(0);
    if (i < count) {
        const float2 value = amplitude * noise_at(key, first + i, pool, kind);
#if REAL
        out[i] = value.x;
#else
        out[i] = value;
#endif
    }
}

// Mixes a stream, in place, with an oscillator, and adds Gaussian noise.
kernel void impair(global float2* samples, uint count, ulong key, ulong first, float amplitude,
                   ulong phase, ulong step)
{
    const uint i = get_global_id(0);
    if (i < count) {
        samples[i] = complex_multiply(samples[i], phasor_of_turns(phase + i * step)) +
                     amplitude * noise_at(key, first + i, 0, GAUSSIAN);
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// The pass of a plain FFT: a window, and for the shift a rotation of the side that is a spectrum.

#define PASS_PARAMETERS                                                                            \
    CHAIN_PARAMETERS global const SAMPLE *NO_ALIAS in, global const float *NO_ALIAS window,        \
        uint windowed, uint shift, global float2 *NO_ALIAS out
#define PASS_ARGUMENTS CHAIN_ARGUMENTS in, window, windowed, shift, out

// A compiler that sees no rotation, and no sum that could wrap, loads all points from one address.
INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const uint source = INVERSE ? (index + shift) % SIZE : index;
    const SAMPLE x =
        chain_load(in, (size_t)(transform * SIZE) + source) * (windowed ? window[source] : 1.0f);
#if REAL
    return (float2)(x, 0.0f);
#else
    return x;
#endif
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    const uint target = INVERSE ? index : (index + shift) % SIZE;
    chain_store(out, transform * SIZE + target, value);
}

#if WIDE && !REAL && SIZE % 16 == 0 // Then no shift parts a run of eight.
#define PASS_HAS_RUNS 1

INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    const uint source = INVERSE ? (index + shift) % SIZE : index;
#if CHAINED_LOAD
#define LOAD_POINT(i) chain_load(in, transform * SIZE + source + i)
    const float16 x = (float16)(LOAD_POINT(0), LOAD_POINT(1), LOAD_POINT(2), LOAD_POINT(3),
                                LOAD_POINT(4), LOAD_POINT(5), LOAD_POINT(6), LOAD_POINT(7));
#else
    const float16 x = vload16(0, (global const float*)(in + transform * SIZE + source));
#endif
    return windowed ? x * vload8(0, window + source).s0011223344556677 : x;
}

INLINE void pass_store_run(PASS_PARAMETERS, uint transform, uint index, float16 values)
{
    const uint first = transform * SIZE + (INVERSE ? index : (index + shift) % SIZE);
#if CHAINED_STORE
#define STORE_POINT(i, pair) chain_store(out, first + i, values.pair);
    STORE_POINT(0, s01) STORE_POINT(1, s23) STORE_POINT(2, s45) STORE_POINT(3, s67)
    STORE_POINT(4, s89) STORE_POINT(5, sab) STORE_POINT(6, scd) STORE_POINT(7, sef)
#else
    vstore16(values, 0, (global float*)(out + first));
#endif
}
#endif

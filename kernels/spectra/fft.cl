// SPDX-License-Identifier: GPL-3.0-or-later
// The pass of a plain FFT: a window, and a rotation of the input or of the output for the shift.

#define PASS_PARAMETERS                                                                            \
    global const SAMPLE *NO_ALIAS in, global const float *NO_ALIAS window, uint windowed,          \
        uint in_shift, uint out_shift, global float2 *NO_ALIAS out
#define PASS_ARGUMENTS in, window, windowed, in_shift, out_shift, out

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const uint source = (index + in_shift) % SIZE;
    const SAMPLE x = in[transform * SIZE + source] * (windowed ? window[source] : 1.0f);
#if REAL
    return (float2)(x, 0.0f);
#else
    return x;
#endif
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    out[transform * SIZE + (index + out_shift) % SIZE] = value;
}

#if WIDE && !REAL && SIZE % 16 == 0 // Then no shift parts a run of eight.
#define PASS_HAS_RUNS 1

INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    const uint source = (index + in_shift) % SIZE;
    const float16 x = vload16(0, (global const float*)(in + transform * SIZE + source));
    return windowed ? x * vload8(0, window + source).s0011223344556677 : x;
}

INLINE void pass_store_run(PASS_PARAMETERS, uint transform, uint index, float16 values)
{
    vstore16(values, 0, (global float*)(out + transform * SIZE + (index + out_shift) % SIZE));
}
#endif

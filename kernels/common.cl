// SPDX-License-Identifier: GPL-3.0-or-later
// Comes before every other kernel file. Complex numbers are float2, real part first.

#define INLINE static inline __attribute__((always_inline))

// `restrict` for parameters that are handed on to functions. It lets NVIDIA's compiler use its
// read-only cache, but Oclgrind cannot run what inlining makes of it.
#ifdef __NV_CL_C_VERSION
#define NO_ALIAS restrict
#else
#define NO_ALIAS
#endif

INLINE float2 complex_multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE float2 complex_conjugate(float2 a) { return (float2)(a.x, -a.y); }

INLINE float complex_power(float2 a) { return a.x * a.x + a.y * a.y; }

// As in GNU Radio, the sign of a zero does not matter.
INLINE float complex_angle(float2 a) { return a.y == 0 ? (a.x < 0 ? M_PI_F : 0) : atan2(a.y, a.x); }

INLINE float2 phasor(float radians)
{
    float cosine;
    const float sine = sincos(radians, &cosine);
    return (float2)(cosine, sine);
}

// Phases that accumulate are integers in which 2^64 is one turn, so they never drift.
INLINE float2 phasor_of_turns(ulong phase)
{
    return phasor((float)as_int((uint)(phase >> 32)) * (M_PI_F / 2147483648.0f));
}

// log10 with GNU Radio's floor. NaN stays NaN.
INLINE float floored_log10(float x) { return log10(x < FLT_MIN ? FLT_MIN : x); }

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

// For a kernel with many values at hand. The work-items of a sub-group share a fixed number of
// registers on Intel's GPUs, whose compilers often choose a wide one and spill.
#ifdef CLDSP_LEAST_SUB_GROUP
#define MANY_REGISTERS __attribute__((intel_reqd_sub_group_size(CLDSP_LEAST_SUB_GROUP)))
#else
#define MANY_REGISTERS
#endif

// The bits of a float's magnitude. As integers they are in the order of the magnitudes, and then come
// the infinity and the NaNs. Tests of them hold even where a compiler assumes that floats are finite.
#define MAGNITUDE_BITS 0x7fffffffU
#define INFINITY_BITS 0x7f800000U

// For vectors of them, where PoCL's max() and min() are slow.
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

INLINE uint magnitude_bits(float x) { return as_uint(x) & MAGNITUDE_BITS; }

INLINE uint larger_part_bits(float2 a) { return max(magnitude_bits(a.x), magnitude_bits(a.y)); }

INLINE bool is_nan(float x) { return magnitude_bits(x) > INFINITY_BITS; }

INLINE bool is_finite(float x) { return magnitude_bits(x) < INFINITY_BITS; }

INLINE float2 complex_multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE float2 complex_conjugate(float2 a) { return (float2)(a.x, -a.y); }

INLINE float complex_power(float2 a) { return a.x * a.x + a.y * a.y; }

// PoCL's atan2 takes up to 130 ns. This has no branches, and is within 4e-7 of the truth: a minimax
// fit on the first octant, and mirror images. As in GNU Radio, the sign of a zero does not matter,
// and the angle of a NaN is 0.
INLINE float complex_angle(float2 a)
{
    const float x = fabs(a.x);
    const float y = fabs(a.y);
    const float t = x == y ? (float)(x > 0) : (y > x ? x : y) / (y > x ? y : x);
    const float s = t * t;
    const float high = ((-0.004909834f * s + 0.02503539f) * s - 0.06060971f) * s + 0.09995451f;
    const float octant =
        (((high * s - 0.14050375f) * s + 0.19975609f) * s - 0.33332464f) * s * t + t;
    const float quadrant = y > x ? M_PI_2_F - octant : octant;
    const float upper = a.x < 0 ? M_PI_F - quadrant : quadrant;
    return larger_part_bits(a) > INFINITY_BITS ? 0 : a.y < 0 ? -upper : upper;
}

INLINE float2 phasor(float radians)
{
    float cosine;
    const float sine = sincos(radians, &cosine);
    return (float2)(cosine, sine);
}

// Taylor's series round the nearest quarter turn, which is much faster than PoCL's sincos.
INLINE float2 phasor_past_quarters(uint quarters, float x)
{
    const float s = x * x;
    const float high = (s * (1.0f / 362880) - 1.0f / 5040) * s + 1.0f / 120;
    const float sine = x + x * s * (high * s - 1.0f / 6);
    const float cosine = 1 + s * (((s * (1.0f / 40320) - 1.0f / 720) * s + 1.0f / 24) * s - 0.5f);
    const float real = quarters & 1 ? 0 - sine : cosine;
    const float imaginary = quarters & 1 ? cosine : sine;
    return (float2)(quarters & 2 ? 0 - real : real, quarters & 2 ? 0 - imaginary : imaginary);
}

// Phases that accumulate are integers in which 2^64 is one turn, so they never drift.
INLINE float2 phasor_of_turns(ulong phase)
{
    const uint quarters = ((uint)(phase >> 32) + (1U << 29)) >> 30;
    const int rest = as_int((uint)(phase >> 32) - (quarters << 30));
    return phasor_past_quarters(quarters, rest * (M_PI_F / 2147483648.0f));
}

// Adds to a sum and its rounding error. A plain sum stops growing after some million terms.
INLINE float2 kahan_add(float2 total, float value)
{
    const float term = value - total.y;
    const float sum = total.x + term;
    return (float2)(sum, is_finite(sum) ? (sum - total.x) - term : 0);
}

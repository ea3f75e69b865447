// SPDX-License-Identifier: GPL-3.0-or-later
// Comes before every other kernel file. Complex numbers are float2, real part first.

// Mesa keeps a private array or struct in scratch memory, which is slow, in four cases: the compiler's
// front end has inlined a function that takes its address; it holds a union; it has padding and is
// copied whole; or it is indexed by a loop with another loop inside, which Mesa never unrolls. So
// there, inlining is left to the back end, and UNROLLED_FOR repeats its statement up to 64 times.
#ifdef CLDSP_MESA
#define INLINE static inline
#define REPEAT_1(first, i, count, statement) if (first < (count)) { const int i = first; statement; }
#define REPEAT_4(first, i, count, statement)                                                       \
    REPEAT_1(first, i, count, statement) REPEAT_1(first + 1, i, count, statement)                  \
    REPEAT_1(first + 2, i, count, statement) REPEAT_1(first + 3, i, count, statement)
#define REPEAT_16(first, i, count, statement)                                                      \
    REPEAT_4(first, i, count, statement) REPEAT_4(first + 4, i, count, statement)                  \
    REPEAT_4(first + 8, i, count, statement) REPEAT_4(first + 12, i, count, statement)
#define UNROLLED_FOR(i, count, statement)                                                          \
    { typedef char count_is_at_most_64[(count) <= 64 ? 1 : -1]; }                                  \
    REPEAT_16(0, i, count, statement) REPEAT_16(16, i, count, statement)                           \
    REPEAT_16(32, i, count, statement) REPEAT_16(48, i, count, statement)
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR(i, count, statement)                                                          \
    _Pragma("unroll") for (int i = 0; i < (count); ++i) { statement; }
#endif

// `restrict` for parameters that are handed on to functions. It lets NVIDIA's compiler use its
// read-only cache, but Oclgrind cannot run what inlining makes of it.
#ifdef __NV_CL_C_VERSION
#define NO_ALIAS restrict
#else
#define NO_ALIAS
#endif

// For a kernel that needs many registers. The work-items of a sub-group share a fixed number of
// registers on Intel's GPUs, whose compilers often choose a wide one and spill.
#ifdef CLDSP_LEAST_SUB_GROUP
#define MANY_REGISTERS __attribute__((intel_reqd_sub_group_size(CLDSP_LEAST_SUB_GROUP)))
#else
#define MANY_REGISTERS
#endif

// The bits of a float's magnitude. As integers they sort like the magnitudes, followed by infinity
// and the NaNs. Tests on these bits work even where a compiler assumes that floats are finite.
#define MAGNITUDE_BITS 0x7fffffffU
#define INFINITY_BITS 0x7f800000U

// For vectors of such bits, where PoCL's max() and min() are slow.
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

INLINE uint magnitude_bits(float x) { return as_uint(x) & MAGNITUDE_BITS; }

INLINE uint larger_part_bits(float2 a) { return max(magnitude_bits(a.x), magnitude_bits(a.y)); }

INLINE bool is_nan(float x) { return magnitude_bits(x) > INFINITY_BITS; }

INLINE bool is_finite(float x) { return magnitude_bits(x) < INFINITY_BITS; }

// a * b + c, with a product that is not rounded first, so the result is accurate even if the two
// terms cancel. Some drivers emulate fma() with hundreds of instructions. There the factors are split
// into halves of 12 bits, whose products are exact (Dekker's method). An infinite factor gives NaN.
INLINE float precise_mad(float a, float b, float c)
{
#ifdef CLDSP_NO_FMA
    const float a_high = as_float(as_uint(a) & 0xfffff000U);
    const float b_high = as_float(as_uint(b) & 0xfffff000U);
    const float a_low = a - a_high;
    const float b_low = b - b_high;
    return (((a_high * b_high + c) + a_high * b_low) + a_low * b_high) + a_low * b_low;
#else
    return fma(a, b, c);
#endif
}

INLINE float2 complex_multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE float2 complex_conjugate(float2 a) { return (float2)(a.x, -a.y); }

INLINE float complex_power(float2 a) { return a.x * a.x + a.y * a.y; }

// PoCL's atan2 takes up to 130 ns. This has no branches, and is accurate to 4e-7. It is a minimax
// fit on the first octant, extended by symmetry. As in GNU Radio, the sign of a zero does not matter,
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

// A Taylor series around the nearest quarter turn, which is much faster than PoCL's sincos.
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

// Kahan summation: `total` is the sum and its rounding error. A plain sum stops growing after some million terms.
INLINE float2 kahan_add(float2 total, float value)
{
    const float term = value - total.y;
    const float sum = total.x + term;
    return (float2)(sum, is_finite(sum) ? (sum - total.x) - term : 0);
}

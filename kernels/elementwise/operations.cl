// SPDX-License-Identifier: GPL-3.0-or-later
// Every operation whose output sample depends on one sample of each input. IN and OUT are the types
// where one is called. Arithmetic takes integers as unsigned, since only those are defined to wrap.

#define add(a, b) ((a) + (b))
#define subtract(a, b) ((a) - (b))
#define multiply(a, b) ((a) * (b))
#define divide(a, b) ((a) / (b))
#define larger(a, b) (!is_nan(b) && (b) > (a) ? (b) : (a))
#define absolute(x, unused) fabs(x)
#define slice(x, unused) (!is_nan(x) && (x) >= 0)

#define real_part(z, unused) (z).x
#define imaginary_part(z, unused) (z).y
#define both_parts(z) (z)
#define from_parts(re, im) (float2)(re, im)
#define swap_parts(z, unused) (z).yx

// To an integer type, to the nearest or else the even value, and clipped. NaN gives 0.
#define CONVERSION(from, to, x) convert_##to##_sat_rte(from##_or_zero(x))
#define CONVERTED(from, to, x) CONVERSION(from, to, x)
#define float_or_zero(x) (is_nan(x) ? 0 : (x))
#define float2_or_zero(z) (float2)(float_or_zero((z).s0), float_or_zero((z).s1))
#define to_integer(x, scale) CONVERTED(IN, OUT, (x) * (scale))
#define to_biased_integer(value, line) CONVERTED(IN, OUT, (value) * (line).x + (line).y)
#define to_float(x, scale) ((float)(x) * (scale))

INLINE float2 complex_divide(float2 a, float2 b)
{
    return complex_multiply(a, complex_conjugate(b)) / complex_power(b);
}

INLINE float2 multiply_conjugate(float2 a, float2 b)
{
    return complex_multiply(a, complex_conjugate(b));
}

INLINE float2 conjugate(float2 x, float unused) { return complex_conjugate(x); }

INLINE float magnitude(float2 x, float unused) { return sqrt(complex_power(x)); }

INLINE float magnitude_squared(float2 x, float unused) { return complex_power(x); }

INLINE float angle(float2 x, float unused) { return complex_angle(x); }

INLINE float2 to_polar(float2 x) { return (float2)(magnitude(x, 0), complex_angle(x)); }

INLINE float2 from_polar(float size, float radians) { return size * phasor(radians); }

// k holds the limits. If they are the wrong way round, the result is mirrored, as in GNU Radio.
INLINE float railed(float x, float2 k)
{
    const float limited = clamp(x, fmin(k.x, k.y), fmax(k.x, k.y));
    return is_nan(x) ? x : k.x <= k.y ? limited : k.x + k.y - limited;
}

// k holds the factor and the term. As in GNU Radio, the result is always finite: what is not above
// zero counts as the least normal float, and the infinity and NaN count as the greatest.
INLINE float scaled_log10(float x, float2 k)
{
    const int bits = is_nan(x) ? INT_MAX : as_int(x);
    return k.x * log10(as_float(clamp(bits, as_int(FLT_MIN), as_int(FLT_MAX)))) + k.y;
}

// k holds the value that stands for zero, the scale, and whether Q comes before I.
#define unpack(x, k) unpack_floats(convert_float2(x), k)
INLINE float2 unpack_floats(float2 x, float4 k) { return ((k.z != 0 ? x.yx : x) - k.x) * k.y; }

INLINE float phase_step(float2 x, float2 before, float gain)
{
    const bool finite = max(larger_part_bits(x), larger_part_bits(before)) < INFINITY_BITS;
    return finite ? gain * complex_angle(multiply_conjugate(x, before)) : 0;
}

// Sample i of a launch is turned by phase + i * step, where 2^64 is one turn.
INLINE float2 turned(float2 x, uint i, ulong phase, ulong step)
{
    return complex_multiply(x, phasor_of_turns(phase + i * step));
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Sums of products of samples and taps, eight terms at a time in a CPU's vector registers.

#if COMPLEX_TAPS
#define WIDE_TAPS float16
#define eight_taps(from) vload16(0, (global const float*)(from))
#define TAP_NUMBERS (int16)(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7)
#else
#define WIDE_TAPS float8
#define eight_taps(from) vload8(0, (global const float*)(from))
#define TAP_NUMBERS (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

#if REAL
#define WIDE_SUM float8
#else
#define WIDE_SUM float16
#endif

// A run that is no multiple of eight ends with its last eight terms, of which only `rest` are new.
INLINE WIDE_TAPS last_taps(WIDE_TAPS taps, uint rest)
{
    return TAP_NUMBERS >= 8 - (int)rest ? taps : (WIDE_TAPS)0;
}

INLINE WIDE_SUM add_eight(WIDE_SUM sum, global const void* samples, WIDE_TAPS taps)
{
    global const float* x = samples;
#if REAL
    return sum + vload8(0, x) * taps;
#elif REAL_INPUT
    return sum + vload8(0, x).s0011223344556677 * taps;
#elif COMPLEX_TAPS
    const float16 signs = (float16)(-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1);
    return sum + vload16(0, x) * taps.s0022446688aaccee +
           vload16(0, x).s1032547698badcfe * (signs * taps.s1133557799bbddff);
#else
    return sum + vload16(0, x) * taps.s0011223344556677;
#endif
}

INLINE SAMPLE wide_total(WIDE_SUM sum)
{
#if REAL
    const float2 two = (sum.lo + sum.hi).lo + (sum.lo + sum.hi).hi;
    return two.x + two.y;
#else
    const float4 two = (sum.lo + sum.hi).lo + (sum.lo + sum.hi).hi;
    return two.lo + two.hi;
#endif
}

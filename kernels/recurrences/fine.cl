// SPDX-License-Identifier: GPL-3.0-or-later
// Numbers of 48 bits, as the sum of a float and a far smaller one. With a time constant of a
// million samples, each step changes a state by little more than a float's rounding.

#pragma OPENCL FP_CONTRACT OFF

typedef float2 fine;

INLINE fine fine_add(fine a, fine b)
{
    const float sum = a.x + b.x;
    const float from_b = sum - a.x;
    const float lost = ((a.x - (sum - from_b)) + (b.x - from_b)) + (a.y + b.y);
    const float high = sum + lost;
    return (fine)(high, lost - (high - sum));
}

// The result is for fine_add(), which tidies it.
INLINE fine fine_times(fine a, fine b)
{
    const float product = fma(a.x, b.x, 0.0f); // No compiler fuses this into a later sum.
    return (fine)(product, fma(a.x, b.y, fma(a.y, b.x, fma(a.x, b.x, -product))));
}

INLINE fine fine_of(float a) { return (fine)(a, 0); }

// False if either is NaN.
INLINE bool fine_at_least(fine a, fine b) { return a.x > b.x || (a.x == b.x && a.y >= b.y); }

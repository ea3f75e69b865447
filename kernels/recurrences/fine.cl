// SPDX-License-Identifier: GPL-3.0-or-later
// Double-float arithmetic. A `fine` is the sum of a float and a far smaller one, and has 48 bits of
// precision. Recurrences need that, because with a time constant of a million samples each step
// changes the state by little more than a float's rounding error.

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

// The result is not normalised, so pass it to fine_add().
INLINE fine fine_times(fine a, fine b)
{
    const float product = precise_mad(a.x, b.x, 0); // No compiler fuses this into a later sum.
    return (fine)(product, mad(a.x, b.y, mad(a.y, b.x, precise_mad(a.x, b.x, -product))));
}

INLINE fine fine_of(float a) { return (fine)(a, 0); }

// False if either is NaN.
INLINE bool fine_at_least(fine a, fine b) { return a.x > b.x || (a.x == b.x && a.y >= b.y); }

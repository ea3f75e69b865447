// SPDX-License-Identifier: GPL-3.0-or-later
// The arithmetic of fft_butterflies.cl for one complex number a point.

#define POINT float2

INLINE POINT point_add(POINT a, POINT b) { return a + b; }
INLINE POINT point_subtract(POINT a, POINT b) { return a - b; }
INLINE POINT point_turn(POINT a) { return (float2)(a.y, -a.x); }
INLINE POINT point_twiddle(POINT a, float2 w) { return complex_multiply(a, w); }

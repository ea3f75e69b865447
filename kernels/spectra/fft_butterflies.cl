// SPDX-License-Identifier: GPL-3.0-or-later
// Forward transforms of 2 to 5 points held in registers, in place and in natural order. The host
// writes dft(), for longer ones, from these.
// A point is one complex number, or with WIDE eight of them from as many transforms.

#if WIDE
#define POINT float16
#define exchange_parts(a) (a).s1032547698badcfe
#define repeated(w) (float16)(w, w, w, w, w, w, w, w)
#else
#define POINT float2
#define exchange_parts(a) (a).yx
#define repeated(w) (w)
#endif

// Times -j
INLINE POINT point_turn(POINT a) { return exchange_parts(a) * repeated((float2)(1, -1)); }

INLINE POINT point_twiddle(POINT a, float2 w)
{
    return a * w.x + exchange_parts(a) * repeated((float2)(-w.y, w.y));
}

INLINE void dft2(POINT* a, POINT* b)
{
    const POINT difference = *a - *b;
    *a = *a + *b;
    *b = difference;
}

INLINE void dft3(POINT* a, POINT* b, POINT* c)
{
    dft2(b, c);
    const POINT even = *a - 0.5f * *b;
    const POINT odd = point_turn(*c) * 0.86602540378443865f;
    *a += *b;
    *b = even + odd;
    *c = even - odd;
}

INLINE void dft4(POINT* a, POINT* b, POINT* c, POINT* d)
{
    dft2(a, c);
    dft2(b, d);
    const POINT even_sum = *a;
    const POINT odd_sum = *b;
    const POINT even_difference = *c;
    const POINT odd_difference = point_turn(*d);
    *a = even_sum + odd_sum;
    *b = even_difference + odd_difference;
    *c = even_sum - odd_sum;
    *d = even_difference - odd_difference;
}

INLINE void dft5(POINT* a, POINT* b, POINT* c, POINT* d, POINT* e)
{
    const float2 fifth = (float2)(0.30901699437494742f, 0.95105651629515357f);
    const float2 two_fifths = (float2)(-0.80901699437494742f, 0.58778525229247313f);
    dft2(b, e);
    dft2(c, d);
    const POINT first_even = *a + fifth.x * *b + two_fifths.x * *c;
    const POINT second_even = *a + two_fifths.x * *b + fifth.x * *c;
    const POINT first_odd = point_turn(fifth.y * *e + two_fifths.y * *d);
    const POINT second_odd = point_turn(two_fifths.y * *e - fifth.y * *d);
    *a += *b + *c;
    *b = first_even + first_odd;
    *c = second_even + second_odd;
    *d = second_even - second_odd;
    *e = first_even - first_odd;
}

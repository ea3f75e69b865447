// SPDX-License-Identifier: GPL-3.0-or-later
// Forward transforms of 2, 4, 8 and 16 points held in registers, in place and in natural order.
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

// Times exp(-2 pi j n / 16)
#define COS_16TH 0.92387953251128674f
#define SIN_16TH 0.38268343236508977f
#define sixteenths_1(x) point_twiddle(x, (float2)(COS_16TH, -SIN_16TH))
#define sixteenths_2(x) point_twiddle(x, (float2)(M_SQRT1_2_F, -M_SQRT1_2_F))
#define sixteenths_3(x) point_twiddle(x, (float2)(SIN_16TH, -COS_16TH))
#define sixteenths_6(x) point_twiddle(x, (float2)(-M_SQRT1_2_F, -M_SQRT1_2_F))
#define sixteenths_9(x) point_twiddle(x, (float2)(-COS_16TH, SIN_16TH))

INLINE void swap_points(POINT* a, POINT* b)
{
    const POINT first = *a;
    *a = *b;
    *b = first;
}

// These two see their points as 4 rows: transform the columns, twiddle, transform the rows, and
// transpose. They have no loops, for which Intel's older compilers would keep the points in memory.
INLINE void dft8(POINT* x)
{
    dft4(x, x + 2, x + 4, x + 6);
    dft4(x + 1, x + 3, x + 5, x + 7);
    x[3] = sixteenths_2(x[3]);
    x[5] = point_turn(x[5]);
    x[7] = sixteenths_6(x[7]);
    dft2(x, x + 1);
    dft2(x + 2, x + 3);
    dft2(x + 4, x + 5);
    dft2(x + 6, x + 7);
    swap_points(x + 1, x + 2);
    swap_points(x + 2, x + 4);
    swap_points(x + 3, x + 6);
    swap_points(x + 5, x + 6);
}

INLINE void dft16(POINT* x)
{
    dft4(x, x + 4, x + 8, x + 12);
    dft4(x + 1, x + 5, x + 9, x + 13);
    dft4(x + 2, x + 6, x + 10, x + 14);
    dft4(x + 3, x + 7, x + 11, x + 15);
    x[5] = sixteenths_1(x[5]);
    x[6] = sixteenths_2(x[6]);
    x[7] = sixteenths_3(x[7]);
    x[9] = sixteenths_2(x[9]);
    x[10] = point_turn(x[10]);
    x[11] = sixteenths_6(x[11]);
    x[13] = sixteenths_3(x[13]);
    x[14] = sixteenths_6(x[14]);
    x[15] = sixteenths_9(x[15]);
    dft4(x, x + 1, x + 2, x + 3);
    dft4(x + 4, x + 5, x + 6, x + 7);
    dft4(x + 8, x + 9, x + 10, x + 11);
    dft4(x + 12, x + 13, x + 14, x + 15);
    swap_points(x + 1, x + 4);
    swap_points(x + 2, x + 8);
    swap_points(x + 3, x + 12);
    swap_points(x + 6, x + 9);
    swap_points(x + 7, x + 13);
    swap_points(x + 11, x + 14);
}

INLINE void dft(POINT* x, const int radix)
{
    if (radix == 2) {
        dft2(x, x + 1);
    } else if (radix == 4) {
        dft4(x, x + 1, x + 2, x + 3);
    } else if (radix == 8) {
        dft8(x);
    } else if (radix == 16) {
        dft16(x);
    }
}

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

// x times exp(-2 pi j n / 16), for the n that the transforms below need.
INLINE POINT sixteenths(POINT x, int n)
{
    const float c = 0.92387953251128674f;
    const float s = 0.38268343236508977f;
    const float h = 0.70710678118654752f;
    switch (n) {
    case 1:
        return point_twiddle(x, (float2)(c, -s));
    case 2:
        return point_twiddle(x, (float2)(h, -h));
    case 3:
        return point_twiddle(x, (float2)(s, -c));
    case 4:
        return point_turn(x);
    case 6:
        return point_twiddle(x, (float2)(-h, -h));
    case 9:
        return point_twiddle(x, (float2)(-c, s));
    default:
        return x;
    }
}

// 8 or 16 points, as 4 rows of 2 or 4 columns: transform the columns, twiddle, then the rows.
INLINE void dft_in_rows(POINT* x, const int columns)
{
    POINT y[16];
#pragma unroll
    for (int column = 0; column < 4; ++column) {
        if (column < columns) {
            POINT* top = x + column;
            dft4(top, top + columns, top + 2 * columns, top + 3 * columns);
#pragma unroll
            for (int row = 0; row < 4; ++row) {
                y[4 * column + row] = sixteenths(top[row * columns], row * column * 4 / columns);
            }
        }
    }
#pragma unroll
    for (int row = 0; row < 4; ++row) {
        if (columns == 2) {
            dft2(y + row, y + row + 4);
        } else {
            dft4(y + row, y + row + 4, y + row + 8, y + row + 12);
        }
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        if (i < 4 * columns) {
            x[i] = y[i];
        }
    }
}

INLINE void dft(POINT* x, const int radix)
{
    if (radix == 2) {
        dft2(x, x + 1);
    } else if (radix == 4) {
        dft4(x, x + 1, x + 2, x + 3);
    } else if (radix > 4) {
        dft_in_rows(x, radix / 4);
    }
}

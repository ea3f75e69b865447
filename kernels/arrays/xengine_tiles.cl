// SPDX-License-Identifier: GPL-3.0-or-later
// The portable X-engine: each work-item keeps a tile of 4 rows by 4 columns in registers.

#define SUM_BLOCK                                                                                  \
    16 // Blocks; floats are summed in two levels, or their rounding errors would add up

INLINE SUM cell_sample(CELL cell, const int step)
{
#if FORMAT == FORMAT_CF32
    return step == 0 ? cell.xz : cell.yw;
#else
    return as_int2((step < 4 ? cell.xz : cell.yw) << (uint)(24 - step % 4 * 8)) >> 24;
#endif
}

// sum + a times the conjugate of b
INLINE SUM add_product(SUM sum, SUM a, SUM b)
{
    return (SUM)(sum.x + a.x * b.x + a.y * b.y, sum.y + a.y * b.x - a.x * b.y);
}

kernel void xengine_tiles(MATRIX_PARAMETERS, uint slices)
{
    const uint rows = antennas * polarizations;
    const uint side = (rows + 3) / 4;
    const uint slice = get_global_id(0) / (side * (side + 1) / 2);
    const uint2 corner = 4 * triangle_place(get_global_id(0) % (side * (side + 1) / 2));
    if (slice >= slices) {
        return;
    }

    SUM sum[16];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        sum[i] = 0;
    }
    for (uint done = 0; done < blocks; done += SUM_BLOCK) {
        SUM part[16];
#pragma unroll
        for (int i = 0; i < 16; ++i) {
            part[i] = 0;
        }
        for (uint cell = 4 * done; cell < 4 * min(blocks, done + SUM_BLOCK); ++cell) {
            global const CELL* now = cells + (slice * blocks + cell / 4) * rows * 4 + cell % 4;
            CELL a[4];
            CELL b[4];
#pragma unroll
            for (int i = 0; i < 4; ++i) { // Rows past the last repeat it, and are not stored.
                a[i] = now[4 * min(corner.x + i, rows - 1)];
                b[i] = now[4 * min(corner.y + i, rows - 1)];
            }
#pragma unroll
            for (int step = 0; step < CELL_STEPS; ++step) {
#pragma unroll
                for (int i = 0; i < 16; ++i) {
                    part[i] = add_product(part[i], cell_sample(a[i / 4], step),
                                          cell_sample(b[i % 4], step));
                }
            }
        }
#pragma unroll
        for (int i = 0; i < 16; ++i) {
            sum[i] += part[i];
        }
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        store_sum(MATRIX_ARGUMENTS, slice, corner.x + i / 4, corner.y + i % 4, sum[i]);
    }
}

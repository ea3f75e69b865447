// SPDX-License-Identifier: GPL-3.0-or-later
// The portable X-engine: each work-item keeps a tile of SIDE rows by SIDE columns in registers.

// Floats are summed in two levels, or their rounding errors would add up. Integers need one.
#if FORMAT == FORMAT_CF32
#define SUM_BLOCK 16 // Blocks
#else
#define SUM_BLOCK blocks
#endif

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

kernel MANY_REGISTERS void xengine_tiles(MATRIX_PARAMETERS, uint slices)
{
    const uint rows = antennas * polarizations;
    const uint side = (rows + SIDE - 1) / SIDE;
    const uint slice = get_global_id(0) / (side * (side + 1) / 2);
    const uint2 corner = SIDE * triangle_place(get_global_id(0) % (side * (side + 1) / 2));
    if (slice >= slices) {
        return;
    }

    SUM sum[SIDE * SIDE];
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; ++i) {
        sum[i] = 0;
    }
    for (uint done = 0; done < blocks; done += SUM_BLOCK) {
        SUM part[SIDE * SIDE];
#pragma unroll
        for (int i = 0; i < SIDE * SIDE; ++i) {
            part[i] = FORMAT == FORMAT_CF32 ? 0 : sum[i];
        }
        for (uint cell = 4 * done; cell < 4 * min(blocks, done + SUM_BLOCK); ++cell) {
            global const CELL* now = cells + (slice * blocks + cell / 4) * rows * 4 + cell % 4;
            CELL a[SIDE];
            CELL b[SIDE];
#pragma unroll
            for (int i = 0; i < SIDE; ++i) { // Rows past the last repeat it, and are not stored.
                a[i] = now[4 * min(corner.x + i, rows - 1)];
                b[i] = now[4 * min(corner.y + i, rows - 1)];
            }
#pragma unroll
            for (int step = 0; step < CELL_STEPS; ++step) {
#pragma unroll
                for (int i = 0; i < SIDE * SIDE; ++i) {
                    part[i] = add_product(part[i], cell_sample(a[i / SIDE], step),
                                          cell_sample(b[i % SIDE], step));
                }
            }
        }
#pragma unroll
        for (int i = 0; i < SIDE * SIDE; ++i) {
            sum[i] = FORMAT == FORMAT_CF32 ? sum[i] + part[i] : part[i];
        }
    }
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; ++i) {
        store_sum(MATRIX_ARGUMENTS, slice, corner.x + i / SIDE, corner.y + i % SIDE, sum[i]);
    }
}

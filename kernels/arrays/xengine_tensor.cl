// SPDX-License-Identifier: GPL-3.0-or-later
// The X-engine for integer formats on NVIDIA's tensor cores (Ampere and later), through inline PTX.
//
// A work-group of four warps does a tile of 64 by 64, and each warp a quarter. The order of steps
// within a product does not matter, so a cell is already the share of an m16n8k32 operand that one
// lane must hold, and nothing goes through local memory.

INLINE void mma(int4* sum, uint2 upper_rows, uint2 lower_rows, uint2 columns)
{
    int c0 = sum->x, c1 = sum->y, c2 = sum->z, c3 = sum->w;
    const uint a0 = upper_rows.x, a1 = lower_rows.x, a2 = upper_rows.y, a3 = lower_rows.y;
    const uint b0 = columns.x, b1 = columns.y;
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c0), "+r"(c1), "+r"(c2), "+r"(c3)
                 : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
    *sum = (int4)(c0, c1, c2, c3);
}

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void xengine_tensor(MATRIX_PARAMETERS)
{
    const uint rows = antennas * polarizations;
    const uint side = (rows + 63) / 64;
    const uint slice = get_group_id(0) / (side * (side + 1) / 2);
    const uint warp = get_local_id(0) / 32;
    const uint2 corner = 64 * triangle_place(get_group_id(0) % (side * (side + 1) / 2)) +
                         32 * (uint2)(warp / 2, warp % 2);
    if (corner.y > corner.x || corner.x >= rows) {
        return; // The whole warp leaves together.
    }
    const uint lane_row = get_local_id(0) % 32 / 4;
    const uint lane_cell = get_local_id(0) % 4;

    uint a_place[4];
    uint b_place[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) { // Rows past the last repeat it, and are not stored.
        a_place[i] = 4 * min(corner.x + 8 * i + lane_row, rows - 1) + lane_cell;
        b_place[i] = 4 * min(corner.y + 8 * i + lane_row, rows - 1) + lane_cell;
    }

    // -128 has no negative, so the two halves of the imaginary part are summed apart.
    int4 real[8];
    int4 plus[8];
    int4 minus[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
        real[i] = plus[i] = minus[i] = 0;
    }
    global const CELL* now = cells + slice * blocks * rows * 4;
#pragma unroll 1 // Few enough registers for three groups on a multiprocessor
    for (uint block = 0; block < blocks; ++block, now += rows * 4) {
        CELL a[4];
        CELL b[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            a[i] = now[a_place[i]];
            b[i] = now[b_place[i]];
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            const CELL upper = a[i / 4 * 2];
            const CELL lower = a[i / 4 * 2 + 1];
            mma(real + i, upper.xy, lower.xy, b[i % 4].xy);
            mma(plus + i, upper.zw, lower.zw, b[i % 4].xy);
            mma(minus + i, upper.xy, lower.xy, b[i % 4].zw);
            mma(real + i, upper.zw, lower.zw, b[i % 4].zw);
        }
    }

#pragma unroll
    for (int i = 0; i < 8; ++i) {
        const uint row = corner.x + i / 4 * 16 + lane_row;
        const uint column = corner.y + i % 4 * 8 + 2 * lane_cell;
        const int4 imaginary = plus[i] - minus[i];
        store_sum(MATRIX_ARGUMENTS, slice, row, column, (int2)(real[i].x, imaginary.x));
        store_sum(MATRIX_ARGUMENTS, slice, row, column + 1, (int2)(real[i].y, imaginary.y));
        store_sum(MATRIX_ARGUMENTS, slice, row + 8, column, (int2)(real[i].z, imaginary.z));
        store_sum(MATRIX_ARGUMENTS, slice, row + 8, column + 1, (int2)(real[i].w, imaginary.w));
    }
}

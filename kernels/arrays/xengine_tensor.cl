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

INLINE int add_bytes(int sum, uint bytes)
{
    asm("dp4a.s32.s32 %0, %1, 0x01010101, %0;" : "+r"(sum) : "r"(bytes));
    return sum;
}

// Over the four lanes that share a row
INLINE int sum_of_lanes(int own)
{
    int other;
    asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(other) : "r"(own));
    own += other;
    asm volatile("shfl.sync.bfly.b32 %0, %1, 2, 31, -1;" : "=r"(other) : "r"(own));
    return own + other;
}

#define FOR_EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; ++i)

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

    // A lane has one cell of every eighth row. Rows past the last are those of the next block, or
    // padding, and are not stored.
    global const CELL* const first = cells + slice * blocks * rows * 4 + get_local_id(0) % 32;
    global const CELL* a_cells = first + 4 * corner.x;
    global const CELL* b_cells = first + 4 * corner.y;

    // -128 has no negative, but ~x is -x - 1. The sum of a row's real parts makes up for the 1.
    int4 real[8];
    int4 imaginary[8];
    int row_sums[4];
    CELL next_a[4];
    CELL next_b[4];
    FOR_EACH(i, 8) { real[i] = imaginary[i] = row_sums[i / 2] = 0; }
    FOR_EACH(i, 4) { next_a[i] = a_cells[32 * i], next_b[i] = b_cells[32 * i]; }
#pragma unroll 1
    for (uint block = 0; block < blocks; ++block) {
        CELL a[4];
        CELL b[4];
        FOR_EACH(i, 4) { a[i] = next_a[i], b[i] = next_b[i]; }
        a_cells += block + 1 < blocks ? rows * 4 : 0;
        b_cells += block + 1 < blocks ? rows * 4 : 0;
        FOR_EACH(i, 4) { next_a[i] = a_cells[32 * i], next_b[i] = b_cells[32 * i]; }
        FOR_EACH(i, 8) {
            mma(real + i, a[i / 4 * 2].xy, a[i / 4 * 2 + 1].xy, b[i % 4].xy);
            mma(imaginary + i, a[i / 4 * 2].xy, a[i / 4 * 2 + 1].xy, ~b[i % 4].zw);
        }
        FOR_EACH(i, 8) {
            mma(real + i, a[i / 4 * 2].zw, a[i / 4 * 2 + 1].zw, b[i % 4].zw);
            mma(imaginary + i, a[i / 4 * 2].zw, a[i / 4 * 2 + 1].zw, b[i % 4].xy);
        }
        FOR_EACH(i, 4) { row_sums[i] = add_bytes(add_bytes(row_sums[i], a[i].x), a[i].y); }
    }
    FOR_EACH(i, 4) { row_sums[i] = sum_of_lanes(row_sums[i]); }

    // Most tiles are whole, below the diagonal, and one integration. There two sums are one store.
#define FOR_EACH_PAIR(statement)                                                                   \
    FOR_EACH(i, 16) {                                                                              \
        const uint row = corner.x + i / 8 * 16 + i % 2 * 8 + lane_row;                             \
        const uint column = corner.y + i / 2 % 4 * 8 + 2 * lane_cell;                              \
        const int2 x = i % 2 ? real[i / 2].zw : real[i / 2].xy;                                    \
        const int2 y =                                                                             \
            (i % 2 ? imaginary[i / 2].zw : imaginary[i / 2].xy) + row_sums[i / 8 * 2 + i % 2];     \
        const int4 pair = (int4)(x.x, y.x, x.y, y.y);                                              \
        statement;                                                                                 \
    }
    if (polarizations == 2 && !resume && finish && !full_matrix && corner.y < corner.x &&
        corner.x + 32 <= rows) {
        FOR_EACH_PAIR(((global float4*)out)[2 * baseline_of(antennas, slice, row / 2, column / 2) +
                                            row % 2] = convert_float4(pair))
    } else {
        FOR_EACH_PAIR(store_sum(MATRIX_ARGUMENTS, slice, row, column, pair.xy);
                      store_sum(MATRIX_ARGUMENTS, slice, row, column + 1, pair.zw))
    }
}

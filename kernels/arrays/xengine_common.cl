// SPDX-License-Identifier: GPL-3.0-or-later
// What the X-engine's kernels share.
//
// A launch has one or more segments of equal length, each a whole integration or part of one. A
// slice is one channel of one segment. A row is one polarisation of one antenna.
//
// The corner turn packs samples into 16-byte cells, in the order [slice][block][row][4]. A cell
// holds CELL_STEPS real parts of one row and then their imaginary parts; a block is four cells of
// time.

#if FORMAT == FORMAT_CF32
#define CELL float4
#define CELL_STEPS 2
#define SUM float2
#define CARRY float4 // The sum, and its rounding error
#else
#define CELL uint4
#define CELL_STEPS 8
#define SUM int2 // Exact, as a segment has at most 32,768 steps
#define CARRY long2
#endif

#define MATRIX_PARAMETERS                                                                          \
    global const CELL *NO_ALIAS cells, uint blocks, uint antennas, uint polarizations,             \
        uint resume, uint finish, uint full_matrix, global CARRY *NO_ALIAS carry,                  \
        global float2 *NO_ALIAS out
#define MATRIX_ARGUMENTS                                                                           \
    cells, blocks, antennas, polarizations, resume, finish, full_matrix, carry, out

// Tile `index` of a lower triangle that is counted row by row.
INLINE uint2 triangle_place(uint index)
{
    uint row = (uint)((sqrt(8.0f * index + 1) - 1) / 2);
    row -= row * (row + 1) / 2 > index;
    row += (row + 1) * (row + 2) / 2 <= index;
    return (uint2)(row, index - row * (row + 1) / 2);
}

INLINE uint baseline_of(uint antennas, uint slice, uint a, uint b)
{
    return slice * (antennas * (antennas + 1) / 2) + a * (a + 1) / 2 + b;
}

// Takes a segment's sum of row times the conjugate of column. With `resume` it adds to what earlier
// launches carried; without `finish` it is carried on in turn.
INLINE void store_sum(MATRIX_PARAMETERS, uint slice, uint row, uint column, SUM sum)
{
    const uint shift = polarizations - 1;
    const uint a = row >> shift;
    const uint b = column >> shift;
    const uint p = row & shift;
    const uint q = column & shift;
    if (a >= antennas || column > row) {
        return;
    }
#if FORMAT == FORMAT_CF32
    if (row == column) {
        sum.y = 0; // Fused multiplies leave a rounding error, and readers demand a real power.
    }
#endif
    const uint baseline = baseline_of(antennas, slice, a, b);
    const uint place = (baseline << 2 * shift) + (p << shift) + q;

#if FORMAT == FORMAT_CF32
    const float4 before = resume ? carry[place] : 0;
    const float2 term = sum - before.zw;
    const float2 value = before.xy + term;
    const float4 total = (float4)(value, (value - before.xy) - term);
#else
    const long2 total = convert_long2(sum) + (resume ? carry[place] : (long2)0);
    const float2 value = convert_float2(total);
#endif

    if (!finish) {
        carry[place] = total;
        return;
    }
    // Above the diagonal is the conjugate of what is below, exactly.
    uint here = baseline;
    uint mirror = baseline;
    if (full_matrix) {
        here = (slice * antennas + a) * antennas + b;
        mirror = (slice * antennas + b) * antennas + a;
    }
    out[(here << 2 * shift) + (p << shift) + q] = value;
    if (column < row && (full_matrix || a == b)) {
        out[(mirror << 2 * shift) + (q << shift) + p] = complex_conjugate(value);
    }
}

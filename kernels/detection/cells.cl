// SPDX-License-Identifier: GPL-3.0-or-later
// Finds the cells of a spectrogram that stand above the noise. It works on blocks of 16 rows by 16
// bins, and a row is the sum of PLANES rows of `powers` (see spectrogram.cl).

INLINE float16 cells_at(global const float* powers, uint size, uint row, int bin)
{
    global const float* const first = powers + 16 + PLANES * row * size + bin;
    return PLANES == 1 ? vload16(0, first) : vload16(0, first) + vload16(0, first + size);
}

INLINE float sum_of(float16 x)
{
    const float8 eight = x.lo + x.hi;
    const float4 four = eight.lo + eight.hi;
    return (four.x + four.y) + (four.z + four.w);
}

#define EACH_BIT                                                                                   \
    (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768)

// Bit i tells whether comparison i held.
INLINE uint bits_of(int16 truths)
{
    const int16 bits = truths & EACH_BIT;
    const int8 eight = bits.lo | bits.hi;
    const int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

// The mean of each bin over the rows of each block.
kernel void block_means(global const float* restrict powers, uint size, uint rows,
                        global float* restrict means)
{
    const uint first = get_global_id(0) / (size / 16) * 16;
    const uint bin = get_global_id(0) % (size / 16) * 16;
    if (first >= rows) {
        return;
    }
    const uint end = min(first + 16, rows);
    float16 sum = 0;
    for (uint row = first; row < end; ++row) {
        sum += cells_at(powers, size, row, bin);
    }
    vstore16(sum / (float)(end - first), get_global_id(0), means);
}

// Noise seldom raises a block's mean by more than this.
#define SPREAD 1.7f

// Goes from `level` to the mean of the blocks that are not far above it. Silence does not count.
INLINE float4 settle(global const float4* means, uint step, uint blocks, float4 silence,
                     float4 level, float4* count)
{
    for (int round = 0; round < 4; ++round) {
        float4 sum = 0;
        *count = 0;
        for (uint block = 0; block < blocks; ++block) {
            const float4 mean = means[block * step];
            const int4 taken = (mean > silence) & (mean <= SPREAD * level);
            sum += taken ? mean : 0;
            *count += taken ? (float4)1 : 0;
        }
        level = sum / GREATER(*count, (float4)1);
    }
    return level;
}

// Each bin's level between its bursts. That is the lowest that it keeps for an eighth of the time.
kernel void background(global const float4* restrict means, uint size, uint blocks,
                       global float4* restrict levels)
{
    const uint step = size / 4;
    if (get_global_id(0) >= step) {
        return;
    }
    means += get_global_id(0);
    float4 sum = 0;
    for (uint block = 0; block < blocks; ++block) {
        sum += means[block * step];
    }
    const float4 silence = sum * (1e-9f / blocks) + 1e-30f;
    float4 inverses = FLT_MIN;
    float4 heard = 0;
    for (uint block = 0; block < blocks; ++block) {
        const float4 mean = means[block * step];
        inverses += mean > silence ? 1 / mean : 0;
        heard += mean > silence ? (float4)1 : 0;
    }
    float4 count;
    float4 level = settle(means, step, blocks, silence, heard / inverses, &count);
    const int4 brief = count < heard / 8 + 3;
    if (any(brief)) {
        const float4 mean = sum / GREATER(heard, (float4)1);
        level = brief ? settle(means, step, blocks, silence, mean, &count) : level;
    }
    levels[get_global_id(0)] = (as_uint4(sum) & MAGNITUDE_BITS) < INFINITY_BITS ? level : sum;
}

INLINE float cell_at(global const float* powers, uint size, uint row, int bin)
{
    global const float* const first = powers + 16 + PLANES * row * size + bin;
    return PLANES == 1 ? first[0] : first[0] + first[size];
}

// A row's cells over the noise floor. `weights` has 16 zeros on each side of the floor's inverse.
#define LEVELS(row)                                                                                \
    (first + (row) < rows                                                                          \
         ? cells_at(powers, size, first + (row), bin) * vload16(0, weights + 16 + bin)             \
         : (float16)1)

// The same for the two cells beside the block.
#define SIDES(row)                                                                                 \
    (first + (row) < rows                                                                          \
         ? (float2)(cell_at(powers, size, first + (row), bin - 1) * weights[15 + bin],             \
                    cell_at(powers, size, first + (row), bin + 16) * weights[32 + bin])            \
         : (float2)1)

// Each cell's sum with both neighbours.
INLINE float16 threes(float16 cells, float2 sides)
{
    return cells + (float16)(sides.x, cells.lo, cells.s89ab, cells.scde) +
           (float16)(cells.s123, cells.s4567, cells.hi, sides.y);
}

// A cell beside a strong one is no part of it, unless its own row and column are this high.
#define LEAST_THREE 5.5f

// Tries four shapes of box on each block: 3 by 3 around each cell, each column, each pair of rows,
// and the whole. The cells of a box whose sum passes its `faint` threshold are marked, and those of
// one that passes `sure` are seeds too. The last three count the cells of the first as noise.
//
// A block with marks gets a record, and its number from 1 on in `table`, behind their count. A
// record has a word for each row, with the seeds above the marks, and then the rows' levels.
kernel MANY_REGISTERS void mark_cells(global const float* restrict powers,
                                      global const float* restrict weights, uint size, uint rows,
                                      float4 faint, float4 sure, global uint* restrict table,
                                      global float* restrict records)
{
    const uint first = get_global_id(0) / (size / 16) * 16;
    const int bin = get_global_id(0) % (size / 16) * 16;
    if (first >= rows) {
        return;
    }

    // Nearly all blocks are noise, which one quick pass shows.
    float16 here = LEVELS(0);
    float16 two = LEVELS(-1) + here;
    float2 here_sides = SIDES(0);
    float2 two_sides = SIDES(-1) + here_sides;
    float8 highest = 0;
    float16 columns = 0;
    float highest_pair = 0;
#pragma unroll 1
    for (uint row = 0; row < 16; ++row) {
        const float16 next = LEVELS(row + 1);
        const float2 next_sides = SIDES(row + 1);
        const float16 box = threes(two + next, two_sides + next_sides);
        highest = GREATER(highest, GREATER(box.lo, box.hi));
        if (row % 2) {
            columns += two;
            highest_pair = GREATER(highest_pair, sum_of(two));
        }
        two = here + next;
        two_sides = here_sides + next_sides;
        here = next;
        here_sides = next_sides;
    }
    if (!any(highest > faint.x) && bits_of(columns > faint.y) == 0 && highest_pair <= faint.z &&
        sum_of(columns) <= faint.w) {
        table[1 + get_global_id(0)] = 0;
        return;
    }

    const uint number = atomic_inc(table);
    table[1 + get_global_id(0)] = number + 1;
    global float* const record = records + number * (17 * 16);
    global uint* const words = (global uint*)record;
    columns = 0;
    float pair = 0;
#pragma unroll 1
    for (uint row = 0; row < 16; ++row) { // It loads each row three times, to need few registers.
        here = LEVELS(row);
        vstore16(here, 1 + row, record);
        const uint own_row = bits_of(threes(here, SIDES(row)) > LEAST_THREE);
        const float16 column = LEVELS(row - 1) + here + LEVELS(row + 1);
        const uint own_column = bits_of(column > LEAST_THREE);
        const float16 box = threes(column, SIDES(row - 1) + SIDES(row) + SIDES(row + 1));
        const uint marked = bits_of(box > faint.x) & own_row & own_column;
        words[row] = marked | (marked & bits_of(box > sure.x)) << 16;
        const float16 rest = ((int16)marked & EACH_BIT) != 0 ? (float16)1 : here;
        columns += rest;
        pair = (row % 2 ? pair : 0) + sum_of(rest);
        if (row % 2 && pair > faint.z) {
            words[row - 1] |= pair > sure.z ? UINT_MAX : USHRT_MAX;
            words[row] |= pair > sure.z ? UINT_MAX : USHRT_MAX;
        }
    }
    const float whole = sum_of(columns);
    const uint all = bits_of(columns > faint.y) | bits_of(columns > sure.y) << 16 |
                     (whole > sure.w    ? UINT_MAX
                      : whole > faint.w ? USHRT_MAX
                                        : 0);
    for (uint row = 0; row < 16; ++row) {
        words[row] |= all;
    }
}

// A pixel has the strongest of its bins, so that narrow signals stay visible. Over time it takes
// the mean of `source`, or with `peaks` the highest, which is for the means of blocks.
kernel void shrink(global const float* restrict source, uint size, uint rows, uint peaks,
                   uint lines, uint width, global float* restrict pixels)
{
    const uint line = get_global_id(0) / width;
    if (line >= lines) {
        return;
    }
    const uint planes = peaks ? 1 : PLANES;
    const uint first = line * rows / lines * planes;
    const uint end = (line + 1) * rows / lines * planes;
    source += (peaks ? 0 : 16) + get_global_id(0) % width * (size / width);
    float strongest = 0;
    for (uint bin = 0; bin < size / width; ++bin) {
        float level = 0;
        for (uint row = first; row < end; ++row) {
            const float power = source[row * size + bin];
            level = peaks ? GREATER(level, power) : level + power;
        }
        strongest = GREATER(strongest, level);
    }
    pixels[get_global_id(0)] = peaks ? strongest : strongest * planes / (end - first);
}

// SPDX-License-Identifier: GPL-3.0-or-later
// The pass of the detector's spectrogram. Frames overlap by half, and are unpacked as they are
// loaded. Two frames make a row. A CPU adds them here, and a GPU leaves that to cells.cl.
//
// The powers start one run of 16 into their buffer, so that the first has a neighbour.

#define PASS_PARAMETERS                                                                            \
    global const uchar *NO_ALIAS in, uint channel, float zero, float scale,                        \
        global const float2 *NO_ALIAS offset, global const float *NO_ALIAS window,                 \
        global float *NO_ALIAS powers
#define PASS_ARGUMENTS in, channel, zero, scale, offset, window, powers

#define PLACE(row, index) (16 + (row) * SIZE + ((index) + SIZE / 2) % SIZE)

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return (unpacked(in, transform * (SIZE / 2) + index, channel, zero, scale) - *offset) *
           window[index];
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    powers[PLACE(transform, index)] = complex_power(value);
}

#if WIDE
#define PASS_HAS_RUNS 1
#define PASS_TAKES_ROWS 1

INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    const uint first = transform * (SIZE / 2) + index;
#if defined(NATIVE) && CHANNELS == 1 && COMPONENTS == 2 && !CONJUGATED
    const float16 x =
        (convert_float16(vload16(0, (global const NATIVE*)in + 2 * first)) - zero) * scale;
#else
#define AT(i) unpacked(in, first + i, channel, zero, scale)
    const float16 x = (float16)(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7));
#endif
    return (x - (*offset).s0101010101010101) * vload8(0, window + index).s0011223344556677;
}

INLINE uint row_of(uint place);

// The sums of the neighbouring pairs in two vectors.
INLINE float16 add_pairs(float16 a, float16 b)
{
    return (float16)(a.even, b.even) + (float16)(a.odd, b.odd);
}

// For four bins, the four rows that the eight transforms make.
INLINE float16 rows_of_bins(local const float16* bins, uint index)
{
#define SQUARES(i) (bins[row_of(index + i)] * bins[row_of(index + i)])
    return add_pairs(add_pairs(SQUARES(0), SQUARES(1)), add_pairs(SQUARES(2), SQUARES(3)));
}

// Rows past the last are written too, and there is room for them.
INLINE void pass_store_rows(PASS_PARAMETERS, uint transform, uint lanes, local const float16* bins)
{
    for (uint index = 0; index < SIZE; index += 8) {
        const float16 a = rows_of_bins(bins, index);
        const float16 b = rows_of_bins(bins, index + 4);
        global float* const first = powers + PLACE(transform / 2, index);
        vstore8((float8)(a.s048c, b.s048c), 0, first);
        vstore8((float8)(a.s159d, b.s159d), 0, first + SIZE);
        vstore8((float8)(a.s26ae, b.s26ae), 0, first + 2 * SIZE);
        vstore8((float8)(a.s37bf, b.s37bf), 0, first + 3 * SIZE);
    }
}
#endif

// SPDX-License-Identifier: GPL-3.0-or-later
// Overlap-save for blocks too long for one work-group: BLOCK points as 16 rows of SIZE.
//
// fir_spread does the first stage of the long transform, which leaves 16 short ones. Each of those
// makes a round trip through its share of the response, and fir_gather undoes the first stage. The
// spectrum is never put in order, so every access is contiguous.

kernel void fir_spread(PASS_PARAMETERS, global const float2* restrict twiddles, uint columns)
{
    const uint block = get_global_id(0) / SIZE;
    const uint column = get_global_id(0) % SIZE;
    if (get_global_id(0) >= columns) {
        return;
    }
    float2 x[16];
#pragma unroll
    for (int row = 0; row < 16; ++row) {
        x[row] = forward_input(PASS_ARGUMENTS, block, 0, row * SIZE + column);
    }
    dft(x, 16);
#pragma unroll
    for (int row = 0; row < 16; ++row) {
        spectra[block * BLOCK + row * SIZE + column] =
            complex_multiply(x[row], twiddles[row * SIZE + column]);
    }
}

kernel void fir_gather(PASS_PARAMETERS, global const float2* restrict twiddles, uint columns)
{
    const uint block = get_global_id(0) / SIZE;
    const uint column = get_global_id(0) % SIZE;
    if (get_global_id(0) >= columns) {
        return;
    }
    float2 x[16]; // With their parts exchanged, which makes the transform an inverse one
#pragma unroll
    for (int row = 0; row < 16; ++row) {
        x[row] = complex_multiply(spectra[block * BLOCK + row * SIZE + column].yx,
                                  twiddles[row * SIZE + column]);
    }
    dft(x, 16);
#pragma unroll
    for (int row = 0; row < 16; ++row) {
        inverse_output(PASS_ARGUMENTS, block, 0, row * SIZE + column, x[row].yx);
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Operations that take their constants from a table. A row of work-items makes one output port.

#define FORM_ADD 0      // Each element of a vector of `width` has its own constant.
#define FORM_MULTIPLY 1 // Likewise
#define FORM_SYMBOLS 2  // A byte stands for `width` entries.
#define FORM_MATRIX 3   // The table has a row of `width` for each output, and a column for each input.

#if COMPLEX
#define times(a, b) complex_multiply(a, b)
#else
#define times(a, b) ((a) * (b))
#endif

kernel void with_table(global const IN* restrict in, uint in_pitch, global OUT* restrict out,
                       uint out_pitch, uint count, global const OUT* restrict table, uint entries,
                       uint width)
{
    const uint i = get_global_id(0);
    const uint port = get_global_id(1);
    if (i >= count) {
        return;
    }
#if FORM == FORM_ADD
    const OUT value = in[i] + table[i % width];
#elif FORM == FORM_MULTIPLY
    const OUT value = times(in[i], table[i % width]);
#elif FORM == FORM_SYMBOLS
    const uint entry = in[port * in_pitch + i / width] * width + i % width;
    const OUT value = entry < entries ? table[entry] : 0;
#elif FORM == FORM_MATRIX
    OUT value = 0;
    for (uint column = 0; column < width; ++column) {
        value += times(in[column * in_pitch + i], table[port * width + column]);
    }
#endif
    out[port * out_pitch + i] = value;
}

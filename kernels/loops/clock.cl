// SPDX-License-Identifier: GPL-3.0-or-later
// What clock loops share. The table starts with rows of TAPS taps, one for each step between two
// inputs, in the order of the inputs that they weigh.

// Errors add up twice in these loops, so they round as a host does.
#pragma OPENCL FP_CONTRACT OFF

// No step is longer than this, whatever the input is.
#define LONGEST_STEP 1048576.0f

INLINE IN filtered(loop* with, INPUT const IN* window, int row)
{
    global const float* const taps = with->table + row * TAPS;
    IN even = 0;
    IN odd = 0;
    for (int i = 0; i + 1 < TAPS; i += 2) {
        even = mad((IN)taps[i], window[i], even);
        odd = mad((IN)taps[i + 1], window[i + 1], odd);
    }
    return even + odd + (TAPS % 2 ? taps[TAPS - 1] * window[TAPS - 1] : (IN)0);
}

// Returns the whole inputs in `place`, and leaves its fraction.
INLINE int whole_inputs(float* place)
{
    const float bounded = clipped(*place, LONGEST_STEP);
    const float whole = floor(bounded);
    *place = bounded - whole;
    return (int)whole;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// The pass of a power spectrum: frames `hop` apart go through the window and come out as shifted
// powers. The window is scaled so that a full-scale tone on a bin has power 1.

#define PASS_PARAMETERS                                                                            \
    global const float2 *NO_ALIAS in, uint hop, global const float *NO_ALIAS window,               \
        global float *NO_ALIAS powers
#define PASS_ARGUMENTS in, hop, window, powers

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return (in + transform * hop)[index] * window[index];
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    powers[transform * SIZE + (index + SIZE / 2) % SIZE] = complex_power(value);
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Makes complex samples of a stream from item `first` on, and of another from its start.

kernel void delay_and_join(global const float* restrict real, uint first,
                           global const float* restrict imaginary, uint count,
                           global float2* restrict out)
{
    const uint i = get_global_id(0);
    if (i < count) {
        out[i] = (float2)(real[first + i], imaginary[i]);
    }
}

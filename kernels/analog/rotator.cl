// SPDX-License-Identifier: GPL-3.0-or-later
// A rotator by itself. It follows operations.cl.

kernel void rotator(global const float2* restrict in, global float2* restrict out, uint count,
                    ulong phase, ulong step)
{
    FOR_EACH_ELEMENT(i, count) store_float2(out, i, turned(load_float2(in, i), i, phase, step));
}

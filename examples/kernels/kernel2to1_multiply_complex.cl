// SPDX-License-Identifier: GPL-3.0-or-later
// Two complex inputs, complex out: their product.

kernel void multiply_complex(global const float2* restrict a, global const float2* restrict b,
                             global float2* restrict out)
{
    const size_t i = get_global_id(0);
    out[i] = (float2)(a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x);
}

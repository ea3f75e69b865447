// SPDX-License-Identifier: GPL-3.0-or-later
// Complex in, complex out: three times the input.

kernel void multiply_const_complex(global const float2* restrict in, global float2* restrict out)
{
    const size_t i = get_global_id(0);
    out[i] = 3.0f * in[i];
}

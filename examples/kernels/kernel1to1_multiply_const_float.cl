// SPDX-License-Identifier: GPL-3.0-or-later
// Float in, float out: three times the input.

kernel void multiply_float_const(global const float* restrict in, global float* restrict out)
{
    const size_t i = get_global_id(0);
    out[i] = 3.0f * in[i];
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Complex in, complex out: the cosine of the real part and the sine of the imaginary part.

kernel void fn_sin_cos(global const float2* restrict in, global float2* restrict out)
{
    const size_t i = get_global_id(0);
    out[i] = (float2)(cos(in[i].x), sin(in[i].y));
}

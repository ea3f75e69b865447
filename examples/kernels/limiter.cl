// SPDX-License-Identifier: GPL-3.0-or-later
// Limits the magnitude and keeps the phase. Shows an argument and outputs of two types.
//
//     cldsp.kernel("limiter.cl", "limiter", ["complex"], ["complex", "byte"], [0.5])

kernel void limiter(global const float2* in, global float2* out, global uchar* clipped, float level)
{
    const size_t i = get_global_id(0);
    const float size = length(in[i]);
    clipped[i] = size > level;
    out[i] = size > level ? in[i] * (level / size) : in[i];
}

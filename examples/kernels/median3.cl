// SPDX-License-Identifier: GPL-3.0-or-later
// The median of each sample and the two before it, which removes single spikes. Shows history.
//
//     cldsp.kernel("median3.cl", "median3", ["float"], ["float"], history=2)

kernel void median3(global const float* in, global float* out)
{
    const size_t i = get_global_id(0);
    out[i] = clamp(in[i + 2], fmin(in[i], in[i + 1]), fmax(in[i], in[i + 1]));
}

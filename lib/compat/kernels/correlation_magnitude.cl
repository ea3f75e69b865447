// SPDX-License-Identifier: GPL-3.0-or-later
// Mirrors each correlation about its centre, and keeps `size` times its magnitude.

kernel void correlation_magnitude(global const float2* restrict in, uint size, uint vectors,
                                  uint ports, global float* restrict out, uint out_pitch)
{
    const uint index = get_global_id(0) % size;
    const uint row = get_global_id(0) / size;
    if (row >= vectors * ports) {
        return;
    }
    const float2 value = in[row * size + (size / 2 * 2 + size - index) % size];
    out[(row / vectors * out_pitch + row % vectors) * size + index] =
        size * hypot(value.x, value.y);
}

// SPDX-License-Identifier: GPL-3.0-or-later
// The inverse pass of a channelizer, which stores only the channels that are mapped.
//
// Channel c goes to the outputs listed from routes[routes[c]] up to routes[routes[c + 1]].

#define PASS_PARAMETERS                                                                            \
    global const float2 *NO_ALIAS sums, global const uint *NO_ALIAS routes,                        \
        global float2 *NO_ALIAS out, uint output_stride, uint step_stride
#define PASS_ARGUMENTS sums, routes, out, output_stride, step_stride

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return sums[transform * SIZE + index];
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    for (uint entry = routes[index]; entry < routes[index + 1]; ++entry) {
        out[routes[entry] * output_stride + transform * step_stride] = value;
    }
}

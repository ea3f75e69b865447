// SPDX-License-Identifier: GPL-3.0-or-later
// The inverse pass of a synthesizer. Bin b takes the port sources[b], or nothing if that is negative.

#define PASS_PARAMETERS                                                                            \
    global const float2 *NO_ALIAS in, uint pitch, global const int *NO_ALIAS sources,              \
        global float2 *NO_ALIAS out
#define PASS_ARGUMENTS in, pitch, sources, out

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const int port = sources[index];
    return port < 0 ? 0 : in[port * pitch + transform];
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    out[transform * SIZE + index] = value;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Samples as a file holds them, to complex floats. A row of work-items makes one output port.
//
// A frame has a sample of each of CHANNELS, and a sample has PARTS numbers of BYTES each.

#ifdef NATIVE // The device has a type for them.

INLINE float number(global const uchar* in, uint index)
{
    return ((global const NATIVE*)in)[index];
}

#else

INLINE float number(global const uchar* in, uint index)
{
    ulong bits = 0;
    for (uint i = 0; i < BYTES; ++i) {
        bits = bits << 8 | in[index * BYTES + (BIG_END_FIRST ? i : BYTES - 1 - i)];
    }
#if !FLOATING && SIGNED
    return (int)((uint)bits << (32 - 8 * BYTES)) >> (32 - 8 * BYTES);
#elif !FLOATING
    return (uint)bits;
#elif BYTES == 4
    return as_float((uint)bits);
#else // Not every device has doubles.
    const int exponent = (bits >> 52) & 0x7ff;
    const ulong fraction = bits & ((1UL << 52) - 1);
    const float size = exponent == 0x7ff && fraction != 0
                           ? NAN
                           : ldexp((float)(fraction | 1UL << 52), exponent - 1075);
    return bits >> 63 ? -size : size;
#endif
}

#endif

kernel void unpack(global const uchar* restrict in, global const uint* restrict channels,
                   global float2* restrict out, uint pitch, uint count, float zero, float scale)
{
    const uint i = get_global_id(0);
    const uint port = get_global_id(1);
    if (i >= count) {
        return;
    }
    const uint first = (CHANNELS > 1 ? i * CHANNELS + channels[port] : i) * PARTS;
    const float imaginary = PARTS > 1 ? (number(in, first + 1) - zero) * scale : 0;
    out[port * pitch + i] =
        (float2)((number(in, first) - zero) * scale, CONJUGATED ? -imaginary : imaginary);
}

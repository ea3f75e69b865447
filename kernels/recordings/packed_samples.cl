// SPDX-License-Identifier: GPL-3.0-or-later
// Reads samples as a file holds them.
//
// A frame has a sample of each of CHANNELS, and a sample has COMPONENTS numbers of BYTES each.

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

INLINE float2 unpacked(global const uchar* in, uint frame, uint channel, float zero, float scale)
{
    const uint first = (CHANNELS > 1 ? frame * CHANNELS + channel : frame) * COMPONENTS;
    const float imaginary = COMPONENTS > 1 ? (number(in, first + 1) - zero) * scale : 0;
    return (float2)((number(in, first) - zero) * scale, CONJUGATED ? -imaginary : imaginary);
}

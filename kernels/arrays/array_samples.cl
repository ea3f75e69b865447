// SPDX-License-Identifier: GPL-3.0-or-later
// The spectra of an array's antennas, as the ports of the X-engine and the beamformer hold them.

#define FORMAT_CF32 0
#define FORMAT_CI8 1
#define FORMAT_CI4 2

#if FORMAT == FORMAT_CF32
#define RAW float2
#elif FORMAT == FORMAT_CI8
#define RAW uchar2
#else
#define RAW uchar
#endif

// From one spectrum to the next. With four bits, one port has both polarisations, byte by byte.
INLINE uint spectrum_stride(uint polarizations, uint channels)
{
    return FORMAT == FORMAT_CI4 ? channels * polarizations : channels;
}

// Where a channel of the first spectrum lies.
INLINE uint sample_place(uint pitch, uint antennas, uint polarizations, uint channels, uint antenna,
                         uint polarization, uint channel)
{
    return FORMAT == FORMAT_CI4
               ? (antenna * pitch * channels + channel) * polarizations + polarization
               : (polarization * antennas + antenna) * pitch * channels + channel;
}

INLINE float2 sample_value(RAW x)
{
#if FORMAT == FORMAT_CF32
    return x;
#elif FORMAT == FORMAT_CI8
    return convert_float2(as_char2(x));
#else
    return convert_float2(((int2)(x >> 4, x & 15) ^ 8) - 8);
#endif
}

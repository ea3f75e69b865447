// SPDX-License-Identifier: GPL-3.0-or-later
// The passes that correlate each input with input 0, frame by frame.
//
// The forward pass pads frames of `length` samples, `stride` apart, to SIZE points and leaves their
// spectra in `spectra`. The inverse pass multiplies each by the conjugate of input 0's, and stores
// `lags` values of each correlation, with zero lag at `centre`, in a row of `out` for each other
// input. With FROM_SPECTRA the inputs are spectra already.
//
// A frame of several SEGMENTS has a spectrum for each, and the inverse pass adds up their products.
// Input 0's segments lie end to end. The others' go on for `centre` samples each way, with those
// that come before wrapped round to the end.

#define PASS_PARAMETERS                                                                            \
    global const SAMPLE *NO_ALIAS in, uint in_pitch, uint inputs, uint start, uint stride,         \
        uint length, global float2 *NO_ALIAS spectra, global float2 *NO_ALIAS out, uint out_pitch, \
        uint lags, uint centre
#define PASS_ARGUMENTS                                                                             \
    in, in_pitch, inputs, start, stride, length, spectra, out, out_pitch, lags, centre

// Both inputs are cut at the same places. Whitening would raise what those edges spread over the
// empty part of the band into a false peak at lag 0, so a frame's first and last eighth fade.
// A cosine of a cosine is smooth enough that the rest lies under the rounding of floats.
INLINE float taper(uint index, uint length)
{
    const float along = fmin(8 * (min(index, length - 1 - index) + 0.5f) / length, 1.0f);
    return 0.5f - 0.5f * cospi(0.5f - 0.5f * cospi(along));
}

INLINE float2 frame_point(PASS_PARAMETERS, uint frame, uint port, uint index)
{
    if (index >= length) {
        return 0;
    }
    const SAMPLE x = in[port * in_pitch + start + frame * stride + index];
#if REAL
    return (float2)(x, 0.0f);
#elif MAGNITUDES
    return (float2)(hypot(x.x, x.y), 0.0f);
#else
    return x;
#endif
}

#if INVERSE

INLINE float2 unit(float2 x)
{
    const float size = hypot(x.x, x.y);
    return size > 0 ? x / size : 0;
}

INLINE float2 spectrum_point(PASS_PARAMETERS, uint frame, uint port, uint segment, uint index)
{
#if FROM_SPECTRA
    const float2 x = frame_point(PASS_ARGUMENTS, frame, port, index);
#else
    const float2 x = spectra[((frame * inputs + port) * SEGMENTS + segment) * SIZE + index];
#endif
    return WHITEN ? unit(x) : x;
}

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const uint frame = transform / (inputs - 1);
    const uint port = 1 + transform % (inputs - 1);
    float2 sum = 0;
#pragma unroll 4 // The caller is unrolled too, for up to 32 points.
    for (uint segment = 0; segment < SEGMENTS; ++segment) {
        const float2 reference = spectrum_point(PASS_ARGUMENTS, frame, 0, segment, index);
        const float2 other = spectrum_point(PASS_ARGUMENTS, frame, port, segment, index);
        sum += complex_multiply(other * (1.0f / SIZE), complex_conjugate(reference));
    }
    return sum;
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    const uint place = (index + centre) % SIZE;
    if (place < lags) {
        out[transform % (inputs - 1) * out_pitch + transform / (inputs - 1) * lags + place] = value;
    }
}

#else

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    const uint frame = transform / SEGMENTS / inputs;
    const uint port = transform / SEGMENTS % inputs;
#if SEGMENTS > 1
    const uint step = SIZE - 2 * centre;
    if (port == 0 && index >= step) {
        return 0;
    }
    // A place before the frame's start comes out far past its end, and so gives zero too.
    index = transform % SEGMENTS * step + (index + centre) % SIZE - centre;
#endif
    const float2 x = frame_point(PASS_ARGUMENTS, frame, port, index);
    return WHITEN && index < length ? x * taper(index, length) : x;
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    spectra[transform * SIZE + index] = value;
}

#endif

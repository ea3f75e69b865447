// SPDX-License-Identifier: GPL-3.0-or-later
// The passes of a search for codes. The forward one makes a frame's spectrum at each Doppler shift.
// The inverse one correlates each code with each of those, and adds the powers to `surface`.

#if INVERSE

#define PASS_PARAMETERS                                                                            \
    global const float2 *NO_ALIAS spectra, uint shifts, global const float2 *NO_ALIAS codes,       \
        uint resume, global float *NO_ALIAS surface
#define PASS_ARGUMENTS spectra, shifts, codes, resume, surface

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return complex_multiply(spectra[transform % shifts * SIZE + index],
                            complex_conjugate(codes[transform / shifts * SIZE + index]));
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    const uint place = transform * SIZE + index;
    surface[place] = complex_power(value) + (resume ? surface[place] : 0);
}

#else

#define PASS_PARAMETERS                                                                            \
    global const float2 *NO_ALIAS in, uint start, global const ulong *NO_ALIAS steps,              \
        global float2 *NO_ALIAS spectra
#define PASS_ARGUMENTS in, start, steps, spectra

INLINE float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
{
    return complex_multiply(in[start + index], phasor_of_turns(steps[transform] * index));
}

INLINE void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
{
    spectra[transform * SIZE + index] = value * (1.0f / SIZE);
}

#endif

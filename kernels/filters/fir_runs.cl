// SPDX-License-Identifier: GPL-3.0-or-later
// Lets the passes of fir_overlap_save.cl move eight points at once on a CPU. At the ends of a block
// or of a buffer they take one point at a time.

#if WIDE && (INVERSE || (ROUND_TRIP && !VECTORS))
#define PASS_HAS_RUNS 1

INLINE float16 interleaved(float8 real, float8 imaginary)
{
    return ((float16)(real, imaginary)).s08192a3b4c5d6e7f;
}

#if ROUND_TRIP
INLINE float2 pass_response(PASS_PARAMETERS, uint index) { return responses[index]; }

INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    const uint place = history + (REAL ? 2 : 1) * transform * hop + index - (SIZE - hop);
    if (place < available && available - place >= (REAL ? hop + 8 : 8)) {
        global const float* const first = (global const float*)(in + place);
        return REAL         ? interleaved(vload8(0, first), vload8(0, first + hop))
               : REAL_INPUT ? interleaved(vload8(0, first), 0)
                            : vload16(0, first);
    }
    float parts[16];
#pragma nounroll
    for (uint i = 0; i < 8; ++i) {
        vstore2(pass_load(PASS_ARGUMENTS, transform, index + i), i, parts);
    }
    return vload16(0, parts);
}
#else
INLINE float16 pass_load_run(PASS_PARAMETERS, uint transform, uint index)
{
    spectra += transform / channels * decimation * SIZE + index;
    responses += transform % channels * decimation * SIZE + index;
    float16 sum = 0;
    for (uint done = 0; done < decimation; done += SUM_BLOCK) {
        float16 straight = 0;
        float16 crossed = 0;
        for (uint phase = done; phase < min(decimation, done + SUM_BLOCK); ++phase) {
            const float16 x = vload16(0, (global const float*)(spectra + phase * SIZE));
            const float16 h = vload16(0, (global const float*)(responses + phase * SIZE));
            straight += x * h;
            crossed += x * h.s1032547698badcfe;
        }
        sum += interleaved(straight.even - straight.odd, crossed.even + crossed.odd);
    }
    return sum;
}
#endif

INLINE void pass_store_run(PASS_PARAMETERS, uint transform, uint index, float16 values)
{
    const uint output = (REAL ? 2 : 1) * transform * hop + index - (SIZE - hop);
    if (ROUND_TRIP && !TUNED && index >= SIZE - hop && output + (REAL ? hop + 8 : 8) <= count) {
        global float* const first = (global float*)(out + output);
        if (REAL) {
            vstore8(values.even, 0, first);
            vstore8(values.odd, 0, first + hop);
        } else {
            vstore16(values, 0, first);
        }
    } else if (index + 8 > SIZE - hop) {
        float parts[16];
        vstore16(values, 0, parts);
#pragma nounroll
        for (uint i = 0; i < 8; ++i) {
            pass_store(PASS_ARGUMENTS, transform, index + i, vload2(i, parts));
        }
    }
}
#endif

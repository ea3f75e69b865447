// SPDX-License-Identifier: GPL-3.0-or-later
// A pass (see lib/ops/spectra/fft_pass.h) around VkFFT, which transforms `work` in place between these
// kernels. Each handles `points` points, starting at transform `first`.

#define LIBRARY_PARAMETERS PASS_PARAMETERS, global float2 *NO_ALIAS work, uint first, uint points

kernel void fft_load(LIBRARY_PARAMETERS)
{
    const uint i = get_global_id(0);
    if (i < points) {
        work[i] = ENTER(pass_load(PASS_ARGUMENTS, first + i / SIZE, i % SIZE));
#if PASS_GUARDED && !INVERSE
        const uint size = PASS_SIZE(magnitude_bits(work[i].x), magnitude_bits(work[i].y));
        pass_note_range(PASS_ARGUMENTS, first + i / SIZE, (uint2)(larger_part_bits(work[i]), ~size));
#endif
    }
}

#if ROUND_TRIP
kernel void fft_between(LIBRARY_PARAMETERS)
{
    const uint i = get_global_id(0);
    if (i < points) {
        work[i] = pass_between(PASS_ARGUMENTS, first + i / SIZE, i % SIZE, work[i]).yx;
    }
}
#endif

kernel void fft_store(LIBRARY_PARAMETERS)
{
    const uint i = get_global_id(0);
    if (i < points) {
        pass_store(PASS_ARGUMENTS, first + i / SIZE, i % SIZE, LEAVE(work[i]));
#if PASS_GUARDED && (INVERSE || ROUND_TRIP)
        const uint2 range = pass_noted_range(PASS_ARGUMENTS, first + i / SIZE);
        const uint limit = pass_limit(PASS_ARGUMENTS, range);
        if (PASS_SIZE(magnitude_bits(work[i].x), magnitude_bits(work[i].y)) < limit) {
            pass_inspect(PASS_ARGUMENTS, first + i / SIZE, i % SIZE, limit);
        }
#endif
    }
}

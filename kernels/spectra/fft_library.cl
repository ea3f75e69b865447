// SPDX-License-Identifier: GPL-3.0-or-later
// A pass (see lib/ops/spectra/fft_pass.h) around VkFFT, which transforms `work` in place between these
// kernels. Each handles `points` points, starting at transform `first`.

#define LIBRARY_PARAMETERS PASS_PARAMETERS, global float2 *NO_ALIAS work, uint first, uint points

kernel void fft_load(LIBRARY_PARAMETERS)
{
    const uint i = get_global_id(0);
    if (i < points) {
        work[i] = ENTER(pass_load(PASS_ARGUMENTS, first + i / SIZE, i % SIZE));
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
    }
}

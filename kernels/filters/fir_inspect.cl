// SPDX-License-Identifier: GPL-3.0-or-later
// Makes the passes of fir_overlap_save.cl guarded ones (see lib/ops/spectra/fft_pass.h), which
// doubt the outputs that may be too small for their rounding error (see fir_guard.cl).

#define PASS_GUARDED 1
#if REAL
#define PASS_SIZE(first, second) LESSER(first, second)
#else
#define PASS_SIZE(real, imaginary) GREATER(real, imaginary)
#endif

INLINE uint block_of(PASS_PARAMETERS, uint transform)
{
    return ROUND_TRIP ? transform : transform / (INVERSE ? channels : decimation);
}

INLINE void pass_note_range(PASS_PARAMETERS, uint transform, uint2 range)
{
    ranges += 2 * block_of(PASS_ARGUMENTS, transform);
    atomic_max(ranges, range.x);
    atomic_max(ranges + 1, range.y);
}

INLINE uint2 pass_noted_range(PASS_PARAMETERS, uint transform)
{
    return vload2(block_of(PASS_ARGUMENTS, transform), ranges);
}

INLINE uint pass_limit(PASS_PARAMETERS, uint2 range)
{
    return limit_for(GUARD_ARGUMENTS, range.x, ~range.y);
}

INLINE void pass_inspect(PASS_PARAMETERS, uint transform, uint index, uint limit)
{
    if (index < SIZE - hop) {
        return;
    }
    // A real transform holds two blocks, and either may have the small output.
    const uint stream = block_of(PASS_ARGUMENTS, transform) % VLEN;
    const uint first_block = block_of(PASS_ARGUMENTS, transform) / VLEN * (1 + REAL);
    const uint first = first_block * hop + index - (SIZE - hop);
    float terms[1 + REAL];
#pragma unroll
    for (int i = 0; i <= REAL; ++i) {
        const uint newest = history + min(first + i * hop, count - 1) * decimation;
        terms[i] = term_size(in + stream, VLEN, newest, strongest);
    }
#pragma unroll
    for (int i = 0; i <= REAL; ++i) {
        const uint output = first + i * hop;
        if (magnitude_bits(terms[i]) < limit && output < count) {
            doubt(GUARD_ARGUMENTS, output / CELL_OUTPUTS * VLEN + stream, first_block + i, limit);
        }
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// What the transforms of overlap-save and fir_check.cl share. lib/ops/filters/rounding_guard.h
// describes the method.
//
// A block's limit is the least sum of |h||x| that is safe from its rounding error, as
// magnitude_bits(). A cell is CELL_OUTPUTS neighbouring outputs of one stream, in all channels. It
// lies in at most two blocks, and so has two entries in `doubts`. Each is 0, or the upper half of
// that block's limit.

// A tap's delay, and its magnitude as the bits of a float.
typedef uint2 probe;

#define GUARD_PARAMETERS                                                                           \
    global uint *NO_ALIAS ranges, global ushort *NO_ALIAS doubts, float gain, float limit_factor,  \
        float most_peak, probe strongest
#define GUARD_ARGUMENTS ranges, doubts, gain, limit_factor, most_peak, strongest

// Above every size, even a NaN's. It is the limit of a block whose transforms may not be finite.
#define NOTHING_SAFE 0x80000000U

// From the sizes of a block's largest and smallest samples. It is 0 if every window must be safe.
INLINE uint limit_for(GUARD_PARAMETERS, uint peak, uint trough)
{
    if (peak > as_uint(most_peak)) {
        return NOTHING_SAFE;
    }
    const float limit = limit_factor * as_float(peak);
    return gain * as_float(trough) >= limit ? 0 : (magnitude_bits(limit) + 0xffff) & ~0xffffU;
}

INLINE void doubt(GUARD_PARAMETERS, uint cell, uint block, uint limit)
{
    doubts[2 * cell + block % 2] = limit >> 16;
}

// At most one term |h||x| of the window that ends at item `newest`.
INLINE float term_size(global const INPUT* in, uint stride, uint newest, probe tap)
{
    return as_float(tap.y) * as_float(larger_part_bits((float2)(in[(newest - tap.x) * stride])));
}

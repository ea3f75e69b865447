// SPDX-License-Identifier: GPL-3.0-or-later
// What both forms of the filter share: the layout of items, and the oscillators that tune each
// channel's output.
//
// An oscillator is its phase at output 0 of some earlier moment, and its step per output;
// `elapsed` outputs lie between that moment and this launch.
//
// With VECTORS, an input item is `vlen` independent streams, and outputs lie `out_step` apart.

#define BANK_PARAMETERS                                                                            \
    global const ulong2 *NO_ALIAS oscillators, ulong elapsed, uint vlen, uint out_step
#define BANK_ARGUMENTS oscillators, elapsed, vlen, out_step

#define VLEN (VECTORS ? vlen : 1)
#define OUT_STEP (VECTORS ? out_step : 1)

#if REAL_INPUT // With complex outputs
#define INPUT float
#define as_sample(x) (float2)(x, 0)
#else
#define INPUT SAMPLE
#define as_sample(x) (x)
#endif

INLINE SAMPLE tuned(BANK_PARAMETERS, uint channel, uint output, SAMPLE value)
{
#if TUNED
    const ulong2 oscillator = oscillators[channel];
    return complex_multiply(value,
                            phasor_of_turns(oscillator.x + (elapsed + output) * oscillator.y));
#else
    return value;
#endif
}

// Long sums are taken in blocks of this many terms, or their rounding errors would add up.
#define SUM_BLOCK 128

// SPDX-License-Identifier: GPL-3.0-or-later
// What both forms of the filter share: the oscillators that tune each channel's output.
//
// An oscillator is its phase at output 0 of some earlier moment, and its step per output;
// `elapsed` outputs lie between that moment and this launch.

#define TUNING_PARAMETERS global const ulong2 *NO_ALIAS oscillators, ulong elapsed
#define TUNING_ARGUMENTS oscillators, elapsed

INLINE SAMPLE tuned(TUNING_PARAMETERS, uint channel, uint output, SAMPLE value)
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

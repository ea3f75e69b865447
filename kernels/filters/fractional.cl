// SPDX-License-Identifier: GPL-3.0-or-later
// A polyphase filter that is read at any place between its phases.
//
// Places are in 2^-32 of a phase, with `phases` to an input. With NEAREST, an output takes the
// nearest of phases + 1 rows of taps. Otherwise each tap comes with its slope toward the next phase.

#if COMPLEX_TAPS
#define ENTRY float4
#define product(x, tap) complex_multiply(x, tap)
#else
#define ENTRY float2
#define product(x, tap) ((x) * (tap))
#endif

// Taps are in the order of the samples that they meet.
kernel void fractional(global const SAMPLE* restrict in, global const ENTRY* restrict table,
                       uint length, uint phases, uint tap_step, uint row_step, ulong start,
                       ulong step, global SAMPLE* restrict out, uint out_first, uint count)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    const ulong place = start + i * step;
    const uint whole = place >> 32;
    const uint part = place;
    const uint first = whole / phases;
    uint row = whole - first * phases;
#if NEAREST
    row += part > 0x80000000U - (row & 1); // A tie goes to the even row.
    const float between = 0;
#else
    const float between = (float)part * 0x1p-32f;
#endif

    SAMPLE sum = 0;
    for (uint done = 0; done < length; done += 128) { // In blocks, or rounding would add up.
        SAMPLE block = 0;
        for (uint k = done; k < min(length, done + 128); ++k) {
            const ENTRY tap = table[k * tap_step + row * row_step];
            block += product(in[first + k], tap.lo + between * tap.hi);
        }
        sum += block;
    }
    out[out_first + i] = sum;
}

// SPDX-License-Identifier: GPL-3.0-or-later
// A polyphase filter that is read at any place between its phases.
//
// Places are in 2^-32 of a phase, with `phases` to an input. With NEAREST, an output takes the
// nearest of phases + 1 rows of taps. Otherwise each tap comes with its slope toward the next phase.

#if COMPLEX_TAPS
#define TAP float2
#define product(x, tap) complex_multiply(x, tap)
#else
#define TAP float
#define product(x, tap) ((x) * (tap))
#endif

// Taps are in the order of the samples that they meet. Their slopes lie `slopes` further on.
kernel void fractional(global const SAMPLE* restrict in, global const TAP* restrict table,
                       uint length, uint phases, uint tap_step, uint row_step, uint slopes,
                       ulong start, ulong step, global SAMPLE* restrict out, uint out_first,
                       uint count)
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

    in += first;
    table += row * row_step;
    SAMPLE sum = 0;
    uint done = 0;
#if WIDE // Then tap_step is 1.
#define EIGHT_AT(k) (eight_taps(table + (k)) + between * eight_taps(table + slopes + (k)))
    while (done < length && length >= 8) {
        WIDE_SUM block = 0;
        for (const uint end = min(length - 7, done + 1024); done < end; done += 8) {
            block = add_eight(block, in + done, EIGHT_AT(done));
        }
        if (done < length && length - done < 8) {
            block = add_eight(block, in + length - 8, last_taps(EIGHT_AT(length - 8), length - done));
            done = length;
        }
        sum += wide_total(block);
    }
#endif
    for (; done < length; done += 128) { // In blocks, or rounding would add up.
        SAMPLE block = 0;
        for (uint k = done; k < min(length, done + 128); ++k) {
            block += product(in[k], table[k * tap_step] + between * table[slopes + k * tap_step]);
        }
        sum += block;
    }
    out[out_first + i] = sum;
}

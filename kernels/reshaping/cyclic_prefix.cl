// SPDX-License-Identifier: GPL-3.0-or-later
// Puts each OFDM symbol's last samples in front of it. Its first `flank` outputs fade in, while the
// symbol before, carried on round its start, fades out. After a packet that fade is a tail of its own.
//
// `in` begins with the symbol before the first. The prefixes take turns: symbol s of a cycle starts
// at starts[s]. `ends` lists the symbols that end packets, counted from the one before the first.

INLINE float2 faded(global const float2* in, uint length, uint symbol, uint i, uint flank)
{
    return in[symbol * length + i % length] * (0.5f + 0.5f * cospi((i + 1.0f) / (flank + 1)));
}

// Each symbol has `widest` work-items.
kernel void cyclic_prefix(global const float2* restrict in, uint symbols, uint length, uint widest,
                          global const uint* restrict starts, uint cycle, uint turn, uint flank,
                          global const uint* restrict ends, uint packets, global float2* restrict out)
{
    const uint symbol = get_global_id(0) / widest;
    const uint i = get_global_id(0) - symbol * widest;
    if (symbol >= symbols) {
        return;
    }
    uint ended = 0; // The packets before this symbol
    for (uint above = packets; ended < above;) {
        const uint middle = (ended + above) / 2;
        ended = ends[middle] <= symbol ? middle + 1 : ended;
        above = ends[middle] <= symbol ? above : middle;
    }
    const uint tails = ended - (packets > 0 && ends[0] == 0);
    const uint own = (turn + symbol) % cycle;
    const uint size = starts[own + 1] - starts[own];
    const uint place =
        (turn + symbol) / cycle * starts[cycle] + starts[own] - starts[turn] + tails * flank + i;
    if (i < size) {
        const uint prefix = size - length;
        float2 value = in[(symbol + 1) * length + (i < prefix ? i + length - prefix : i - prefix)];
        if (i < flank) {
            const bool is_first = ended > 0 && ends[ended - 1] == symbol;
            value *= 0.5f - 0.5f * cospi((i + 1.0f) / (flank + 1));
            value += is_first ? 0 : faded(in, length, symbol, i, flank);
        }
        out[place] = value;
    } else if (i < size + flank && ended < packets && ends[ended] == symbol + 1) {
        out[place] = faded(in, length, symbol + 1, i - size, flank);
    }
}

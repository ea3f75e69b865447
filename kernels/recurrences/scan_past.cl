// SPDX-License-Identifier: GPL-3.0-or-later
// Comes before a recurrence, and gives it the LOOKBACK inputs before the present one. `before` holds
// those that came before this launch.

#define NEAR (LOOKBACK <= 16) // Then they are kept in registers.

typedef struct {
    global const IN* in;
    global const IN* before;
    uint channels;
    uint item;
#if NEAR && LOOKBACK > 0
    IN recent[LOOKBACK];
#endif
} past;

INLINE IN fetch_earlier(const past* at, uint back)
{
    return at->item >= back ? at->in[(at->item - back) * at->channels]
                            : at->before[(back - at->item - 1) * at->channels];
}

INLINE past past_at(global const IN* in, global const IN* before, uint channels, uint channel,
                    uint item)
{
    past at;
    at.in = in + channel;
    at.before = before + channel;
    at.channels = channels;
    at.item = item;
#if NEAR && LOOKBACK > 0
#pragma unroll
    for (int i = 0; i < LOOKBACK; ++i) {
        at.recent[i] = fetch_earlier(&at, i + 1);
    }
#endif
    return at;
}

// The input `back` items ago, from 1 to LOOKBACK.
INLINE IN earlier(const past* at, uint back)
{
#if NEAR && LOOKBACK > 0
    return at->recent[back - 1];
#else
    return fetch_earlier(at, back);
#endif
}

INLINE void move_past(past* at, IN x)
{
    ++at->item;
#if NEAR && LOOKBACK > 0
#pragma unroll
    for (int i = LOOKBACK - 1; i > 0; --i) {
        at->recent[i] = at->recent[i - 1];
    }
    at->recent[0] = x;
#endif
}

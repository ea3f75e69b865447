// SPDX-License-Identifier: GPL-3.0-or-later
// Clock recovery with a bank of ROWS matched filters, which their slopes follow in the table. The
// phase counts rows, and the error is a symbol times its slope. A symbol has OUTPUTS outputs.
//
// The rule has the gains of the phase and of the rate, the rate's limit, the whole inputs and the
// further whole rows in a symbol, the inputs by which the window lags its symbol, and the distance
// from the position to an output's mark. A cue is a symbol's time after its input.

typedef struct {
    float phase;
    float rate;
    float error;
    float unused;
    IN symbol;
    int output;      // The next, within its symbol
    int has_its_cue; // Whether this symbol has looked for one
} state;

INLINE int take_step(loop* with, state* now, INPUT const IN* window, int position)
{
    const float inputs = with->rule.s3;
    const int time = position + (int)with->rule.s5;
    cue estimate;
    if (!now->has_its_cue && find_cue(with, time, time + (int)inputs, &estimate)) {
        now->phase = ROWS * (estimate.value + (estimate.at - time));
    }
    now->has_its_cue = 1;
    if (!(now->phase >= 0 && now->phase < ROWS)) { // The symbol lies at another input.
        const float whole = floor(clipped(now->phase / ROWS, LONGEST_STEP));
        now->phase = clamp(now->phase - whole * ROWS, 0.0f, nextafter((float)ROWS, 0.0f));
        return (int)whole;
    }

    const int row = (int)now->phase;
    const IN y = filtered(with, window + now->output, row);
    now->symbol = now->output == 0 ? y : now->symbol;
    now->phase = now->phase + with->rule.s4 + now->rate;
    trace(with, (float3)(now->error, now->rate, now->phase));
    give(with, y, position + now->output + (int)with->rule.s6);
    if (++now->output < OUTPUTS) {
        return 0;
    }

    // The loop takes this error once for each input of the symbol.
    now->error = clipped(
        finite_or_zero(dot(now->symbol, filtered(with, window, ROWS + row)) * (REAL ? 1 : 0.5f)),
        LONGEST_STEP);
    for (int i = 0; i < (int)inputs; ++i) {
        now->rate += with->rule.s1 * now->error;
        now->phase = now->phase + now->rate + with->rule.s0 * now->error;
    }
    // Stock's limiter rounds a rate to the last bit of the limit, which the phase then adds up.
    const float limit = with->rule.s2;
    const float rate = clipped(now->rate, limit);
    now->rate = 0.5f * ((rate + limit) + (rate - limit));
    now->output = now->has_its_cue = 0;
    return (int)inputs;
}

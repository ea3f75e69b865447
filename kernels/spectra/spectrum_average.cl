// SPDX-License-Identifier: GPL-3.0-or-later
// Reduces each `average` rows of `powers` to their mean or their peak, one work-item a bin.
//
// `carried` rows of the first spectrum came in earlier launches, and `carry_in` holds their running
// value and its rounding error. If the last spectrum is unfinished, it is left in `carry_out`.

kernel void spectrum_average(global const float* restrict powers, uint size, uint rows,
                             uint average, uint carried, global const float2* restrict carry_in,
                             global float2* restrict carry_out, global float* restrict out)
{
    const uint bin = get_global_id(0) % size;
    const uint spectrum = get_global_id(0) / size;
    const uint begin = spectrum == 0 ? 0 : spectrum * average - carried;
    const uint end = (spectrum + 1) * average - carried;
    if (spectrum > (carried + rows - 1) / average) {
        return;
    }

    float2 state = spectrum == 0 && carried > 0 ? carry_in[bin] : 0;
    for (uint row = begin; row < min(end, rows); ++row) {
        const float power = powers[row * size + bin];
#if PEAK_HOLD
        state.x = fmax(state.x, power);
#else
        // Kahan's summation: a plain sum stops growing after some million rows.
        const float term = power - state.y;
        const float sum = state.x + term;
        state = (float2)(sum, isfinite(sum) ? (sum - state.x) - term : 0);
#endif
    }

    if (end > rows) {
        carry_out[bin] = state;
    } else {
        const float power = PEAK_HOLD ? state.x : state.x / average;
        out[spectrum * size + bin] = DECIBELS ? 10 * floored_log10(power) : power;
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
// Reduces each `average` rows of `powers` to their mean or their peak. A work-item has LANES bins.
//
// `carried` rows of the first spectrum came in earlier launches, and `carry_in` holds their running
// values and rounding errors. If the last spectrum is unfinished, it is left in `carry_out`.

kernel void spectrum_average(global const BINS* restrict powers, uint size, uint rows, uint average,
                             uint carried, global const BINS* restrict carry_in,
                             global BINS* restrict carry_out, global BINS* restrict out)
{
    size /= LANES;
    const uint bin = get_global_id(0) % size;
    const uint spectrum = get_global_id(0) / size;
    const uint begin = spectrum == 0 ? 0 : spectrum * average - carried;
    const uint end = (spectrum + 1) * average - carried;
    if (spectrum > (carried + rows - 1) / average) {
        return;
    }

    const bool resumed = spectrum == 0 && carried > 0;
    BINS total = resumed ? carry_in[bin] : (BINS)0;
    BINS error = resumed ? carry_in[size + bin] : (BINS)0;
    for (uint row = begin; row < min(end, rows); ++row) {
#if PEAK_HOLD
        total = fmax(total, powers[row * size + bin]);
#else // As kahan_add()
        const BINS term = powers[row * size + bin] - error;
        const BINS sum = total + term;
        error = sum < INFINITY ? (sum - total) - term : (BINS)0;
        total = sum;
#endif
    }

    if (end > rows) {
        carry_out[bin] = total;
        carry_out[size + bin] = error;
    } else {
        const BINS power = PEAK_HOLD ? total : total / (float)average;
        out[spectrum * size + bin] =
            DECIBELS ? 10 * log10(power < FLT_MIN ? (BINS)FLT_MIN : power) : power;
    }
}

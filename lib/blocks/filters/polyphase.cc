// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/polyphase.h"

#include "ops/filters/fir.h"

#include <gnuradio/filter/mmse_fir_interpolator_ff.h>
#include <gnuradio/filter/mmse_interp_differentiator_ff.h>

#include <spdlog/fmt/fmt.h>

#include <iostream>

namespace gr::cldsp {

namespace {

//! Stock's tables are private, but the responses to impulses are the same numbers.
template <class Stock>
tap_rows responses_of(float (Stock::*respond)(const float*, float) const)
{
    const Stock stock;
    const size_t length = stock.ntaps();
    tap_rows rows(stock.nsteps() + 1);
    for (size_t back = 0; back < length; ++back) {
        volk::vector<float> impulse(8 * length); // It reads on to an aligned end.
        impulse[length - 1 - back] = 1;
        for (size_t phase = 0; phase < rows.size(); ++phase) {
            rows[phase].push_back(
                (stock.*respond)(impulse.data(), float(phase) / float(stock.nsteps())));
        }
    }
    return rows;
}

//! The input samples for each output. The rate may be as inexact as stock lets it be.
size_t hop_for(size_t channels, double oversample_rate)
{
    const double exact = double(channels) / ops::positive("oversample_rate", oversample_rate);
    const double hop = std::clamp(std::round(exact), 1.0, double(channels));
    if (std::abs(exact - hop) > 1e-5 + 1e-6 * hop) {
        throw std::invalid_argument(fmt::format(
            "oversample_rate must be num_channels / i, for a whole i from 1 to {0}. It is {1}, and "
            "the nearest is {0} / {2:.0f}.",
            channels, oversample_rate, hop));
    }
    return size_t(hop);
}

} // namespace

ops::channelizer_design stock_channelizer(size_t channels, const std::vector<float>& taps,
                                          double oversample_rate)
{
    // Each output ends with its last input, and the mixers lead by one more than a hop.
    const size_t hop = hop_for(channels, oversample_rate);
    return { channels, hop, taps, {}, false, hop - 1, hop + 1 };
}

tap_rows polyphase_rows(const std::vector<float>& taps, size_t phases, size_t further)
{
    ops::count_in_range("the number of taps", taps.size(), 1, ops::max_polyphase_taps);
    tap_rows rows(phases + further, std::vector<float>(ops::divide_up(taps.size(), phases)));
    for (size_t row = 0; row < rows.size(); ++row) {
        for (size_t index = row; index < taps.size(); index += phases) {
            rows[row][(index - row) / phases] = taps[index];
        }
    }
    return rows;
}

std::vector<float> slope_taps(const std::vector<float>& taps, size_t phases)
{
    std::vector<float> slopes(taps.size());
    float sum = 0;
    for (size_t i = 1; i + 1 < taps.size(); ++i) {
        slopes[i] = taps[i + 1] - taps[i - 1];
        sum += std::abs(slopes[i]);
    }
    ops::positive("the sum of the taps' slopes", sum);
    for (float& each : slopes) {
        each *= float(phases) / sum;
    }
    return slopes;
}

const tap_rows& mmse_rows(bool slopes)
{
    static const auto& both =
        *new std::array{ responses_of(&gr::filter::mmse_fir_interpolator_ff::interpolate),
                         responses_of(&gr::filter::mmse_interp_differentiator_ff::differentiate) };
    return both.at(slopes ? 1 : 0);
}

std::string rows_as_text(const tap_rows& rows)
{
    std::string text = "[ ";
    for (const std::vector<float>& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) {
            text += fmt::format("{}{:.4e}", i == 0 ? "[" : ", ", row[i]);
        }
        text += "],";
    }
    return text + " ]\n";
}

void print_rows(const tap_rows& rows) { std::cout << rows_as_text(rows) << std::flush; }

} // namespace gr::cldsp

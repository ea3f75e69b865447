// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/channelizer.h"

#include <string>
#include <vector>

// Polyphase filters as lists of rows, each with the taps of one phase, newest input first.

namespace gr::cldsp {

using tap_rows = std::vector<std::vector<float>>;

//! Row r has taps r, r + `phases`, and so on. There may be further rows past those `phases`.
tap_rows polyphase_rows(const std::vector<float>& taps, size_t phases, size_t further = 0);

//! The difference across each tap, scaled so that the magnitudes add up to `phases`.
std::vector<float> slope_taps(const std::vector<float>& taps, size_t phases);

//! The rows of GNU Radio's interpolator of 8 taps for each of its steps from 0 to 1, or of its
//! differentiator.
const tap_rows& mmse_rows(bool slopes = false);

//! With the timing of GNU Radio's channelizer.
ops::channelizer_design stock_channelizer(size_t channels, const std::vector<float>& taps,
                                          double oversample_rate);

std::string rows_as_text(const tap_rows& rows);
void print_rows(const tap_rows& rows);

} // namespace gr::cldsp

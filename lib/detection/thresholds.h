// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>

namespace gr::cldsp::detection {

//! For the sums over the four boxes of kernels/detection/cells.cl, with the noise floor as 1.
struct thresholds {
    //! Noise alone passes a `sure` one at most so often, for each sample.
    explicit thresholds(double false_alarms);

    std::array<double, 4> faint{};
    std::array<double, 4> sure{};
};

} // namespace gr::cldsp::detection

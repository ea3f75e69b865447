// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace gr::cldsp::detection {

struct noise_floor {
    std::vector<float> levels;
    double error; //!< Their relative standard deviation
};

/*!
 * The noise under the steady signals in a spectrum, which is the mean of so many `rows`. It follows
 * a filter's edges, and a tilt or ripple of up to 1 dB in a hundredth of the band. It includes
 * steady signals that are too weak to follow, and a receiver's hump at the bin `centre`.
 */
noise_floor find_noise_floor(const std::vector<float>& background, size_t rows,
                             std::optional<size_t> centre);

} // namespace gr::cldsp::detection

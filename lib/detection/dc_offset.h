// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <vector>

namespace gr::cldsp::detection {

/*!
 * A receiver's DC offset, from the means of some frames. It is their median, which a burst at the
 * centre frequency hardly moves. If a carrier there is on for most of the frames, the others form a
 * cluster nearer to zero, and that is the offset.
 */
std::complex<float> dc_offset_of(const std::vector<std::complex<float>>& means);

} // namespace gr::cldsp::detection

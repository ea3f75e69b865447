// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Computes power spectra with 0 Hz in the middle. A full-scale tone on a bin reads 1, or 0
 * dB.
 *
 * Frames of `fft_size` samples share `overlap` samples with the one before. Each `average` frames
 * give one output vector: their mean, or with `peak_hold` the peak of each bin. An empty `window`
 * is rectangular.
 */
class CLDSP_API power_spectrum_cf : public block
{
public:
    using sptr = std::shared_ptr<power_spectrum_cf>;

    static sptr make(int fft_size, const std::vector<float>& window, int overlap = 0,
                     int average = 1, bool db = true, bool peak_hold = false,
                     const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

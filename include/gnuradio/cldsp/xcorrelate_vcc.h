// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief The circular correlation of vectors on each input with those on input 0.
 *
 * Element fft_size / 2 + d of output i is the sum over n of x[i + 1][n + d] conj(x[0][n]), so a
 * late input peaks right of the middle. With `spectra`, the inputs are unshifted, unscaled forward
 * FFTs.
 */
class CLDSP_API xcorrelate_vcc : public block
{
public:
    using sptr = std::shared_ptr<xcorrelate_vcc>;

    static sptr make(int fft_size, int num_inputs, bool spectra = false,
                     const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

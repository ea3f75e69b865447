// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief A stable IIR filter of order 64 or less.
 *
 * The first of `fbtaps` is taken as 1. With `oldstyle` the feedback terms are added. Otherwise they
 * are subtracted, as in SciPy. If `channels` is above 1, an item is a vector with one sample of
 * each independent stream.
 */
template <class Sample, class Tap>
class CLDSP_API iir_filter : public block
{
public:
    using sptr = std::shared_ptr<iir_filter>;

    static sptr make(const std::vector<Tap>& fftaps, const std::vector<Tap>& fbtaps,
                     bool oldstyle = true, const std::string& device = "", int max_batch = 0,
                     int channels = 1);

    //! This clears the filter's state.
    virtual void set_taps(const std::vector<Tap>& fftaps, const std::vector<Tap>& fbtaps) = 0;

protected:
    using block::block;
};

using iir_filter_ffd = iir_filter<float, double>;
using iir_filter_ccf = iir_filter<gr_complex, float>;

} // namespace gr::cldsp

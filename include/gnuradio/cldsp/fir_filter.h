// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief A decimating FIR filter of up to 2^20 taps: y[m] = sum of taps[k] x[m decimation - k].
 *
 * N inputs give floor(N / decimation) outputs. It runs in direct form or by overlap-save, whichever
 * costs less on the device. If `channels` is above 1, an item is a vector with one sample of each
 * independent stream.
 */
template <class Sample, class Tap>
class CLDSP_API fir_filter : public decimator
{
public:
    using sptr = std::shared_ptr<fir_filter>;

    static sptr make(int decimation, const std::vector<Tap>& taps, const std::string& device = "",
                     int max_batch = 0, int channels = 1);

    virtual std::vector<Tap> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

protected:
    using decimator::decimator;
};

using fir_filter_ccf = fir_filter<gr_complex, float>;
using fir_filter_ccc = fir_filter<gr_complex, gr_complex>;
using fir_filter_fcc = fir_filter<float, gr_complex>;
using fir_filter_fff = fir_filter<float, float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief The same filter as fir_filter, with the arguments of GNU Radio's FFT filter.
 *
 * `nthreads` is kept but has no effect.
 */
template <class Sample, class Tap>
class CLDSP_API fft_filter : public decimator
{
public:
    using sptr = std::shared_ptr<fft_filter>;

    static sptr make(int decimation, const std::vector<Tap>& taps, int nthreads = 1,
                     const std::string& device = "", int max_batch = 0, int channels = 1);

    virtual std::vector<Tap> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

    virtual int nthreads() const = 0;
    virtual void set_nthreads(int n) = 0;

protected:
    using decimator::decimator;
};

using fft_filter_ccf = fft_filter<gr_complex, float>;
using fft_filter_ccc = fft_filter<gr_complex, gr_complex>;
using fft_filter_fff = fft_filter<float, float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief A polyphase interpolator. The taps are at the output rate.
 *
 * N inputs give N * interpolation outputs. Unlike rational_resampler, it starts with zeros in its
 * history.
 */
template <class Sample, class Tap>
class CLDSP_API interp_fir_filter : public interpolator
{
public:
    using sptr = std::shared_ptr<interp_fir_filter>;

    static sptr make(unsigned interpolation, const std::vector<Tap>& taps,
                     const std::string& device = "", int max_batch = 0);

    virtual std::vector<Tap> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

    virtual unsigned decimation() const = 0;

protected:
    using interpolator::interpolator;
};

using interp_fir_filter_ccf = interp_fir_filter<gr_complex, float>;
using interp_fir_filter_ccc = interp_fir_filter<gr_complex, gr_complex>;
using interp_fir_filter_fff = interp_fir_filter<float, float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief A polyphase resampler by interpolation / decimation.
 *
 * The taps are at the interpolated rate. Without any, it designs GNU Radio's low-pass for
 * `fractional_bw` (above 0 and below 0.5; 0 means 0.4). As in GNU Radio, the first output is the
 * first for which input samples fill the filter. If `channels` is above 1, an item is a vector with
 * one sample of each independent stream.
 */
template <class Sample, class Tap = float>
class CLDSP_API rational_resampler : public block
{
public:
    using sptr = std::shared_ptr<rational_resampler>;

    static sptr make(unsigned interpolation, unsigned decimation, const std::vector<Tap>& taps = {},
                     float fractional_bw = 0, const std::string& device = "", int max_batch = 0,
                     int channels = 1);

    virtual std::vector<Tap> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

    virtual unsigned decimation() const = 0;
    virtual unsigned interpolation() const = 0;

protected:
    using block::block;
};

using rational_resampler_ccf = rational_resampler<gr_complex>;
using rational_resampler_ccc = rational_resampler<gr_complex, gr_complex>;
using rational_resampler_fcc = rational_resampler<float, gr_complex>;
using rational_resampler_fff = rational_resampler<float>;

} // namespace gr::cldsp

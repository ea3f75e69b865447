// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Multiplies the rate by any `rate`, by linear interpolation between `filter_size` polyphase
 * filters.
 *
 * The taps are at `filter_size` times the input rate.
 */
template <class Sample, class Tap>
class CLDSP_API pfb_arb_resampler : public block
{
public:
    using sptr = std::shared_ptr<pfb_arb_resampler>;

    static sptr make(float rate, const std::vector<Tap>& taps, unsigned filter_size = 32,
                     const std::string& device = "", int max_batch = 0);

    //! The taps of each polyphase filter.
    virtual std::vector<std::vector<Tap>> taps() const = 0;
    virtual void set_taps(const std::vector<Tap>& taps) = 0;
    virtual void print_taps() const = 0;

    virtual void set_rate(float rate) = 0;

    //! The sampling phase of the next output, where 2 pi is one input sample.
    virtual float phase() const = 0;
    virtual void set_phase(float ph) = 0;

    virtual unsigned taps_per_filter() const = 0;
    virtual unsigned interpolation_rate() const = 0;

    //! The integer and fractional parts of the step between outputs, counted in filters.
    virtual unsigned decimation_rate() const = 0;
    virtual float fractional_rate() const = 0;

    //! The group delay, in output samples.
    virtual int group_delay() const = 0;

    //! The phase shift in radians of a tone at `freq`, at a sample rate of `fs`.
    virtual float phase_offset(float freq, float fs) const = 0;

protected:
    using block::block;
};

using pfb_arb_resampler_ccf = pfb_arb_resampler<gr_complex, float>;
using pfb_arb_resampler_ccc = pfb_arb_resampler<gr_complex, gr_complex>;
using pfb_arb_resampler_fff = pfb_arb_resampler<float, float>;

} // namespace gr::cldsp

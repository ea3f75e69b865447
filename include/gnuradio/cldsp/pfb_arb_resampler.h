// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Multiplies the rate by any `rate`, with `filter_size` phases and lines between them.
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

    //! Those of each phase.
    virtual std::vector<std::vector<Tap>> taps() const = 0;
    virtual void set_taps(const std::vector<Tap>& taps) = 0;
    virtual void print_taps() const = 0;

    virtual void set_rate(float rate) = 0;

    //! The next output's phase of the filter, with 2 pi for a whole input.
    virtual float phase() const = 0;
    virtual void set_phase(float ph) = 0;

    virtual unsigned taps_per_filter() const = 0;
    virtual unsigned interpolation_rate() const = 0;

    //! The whole phases from one output to the next, and the rest.
    virtual unsigned decimation_rate() const = 0;
    virtual float fractional_rate() const = 0;

    //! In outputs.
    virtual int group_delay() const = 0;

    //! The radians by which a tone at `freq` is turned, at a sample rate of `fs`.
    virtual float phase_offset(float freq, float fs) const = 0;

protected:
    using block::block;
};

using pfb_arb_resampler_ccf = pfb_arb_resampler<gr_complex, float>;
using pfb_arb_resampler_ccc = pfb_arb_resampler<gr_complex, gr_complex>;
using pfb_arb_resampler_fff = pfb_arb_resampler<float, float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief One antenna's spectra, in rising frequency, corrected for delay and fringe phase.
 *
 * The input is "cf32", "ci16", "ci8", or real "rf32" or "ri8", unscaled. An output item is
 * `num_channels` of "cf32", or of "ci8", rounded and clipped. `sky_freq` is the sky frequency of 0
 * Hz at the input. With no delay, complex input gives a pfb_channelizer's values, for any
 * `max_delay`. See docs/arrays.md.
 */
class CLDSP_API f_engine : public block
{
public:
    using sptr = std::shared_ptr<f_engine>;

    static sptr make(int num_channels, const std::vector<float>& taps, double samp_rate,
                     double sky_freq, double max_delay = 0,
                     const std::string& input_format = "cf32",
                     const std::string& output_format = "cf32", const std::string& device = "",
                     int max_batch = 0);

    /*!
     * From input sample `at_sample` on, the signal is taken to be `delay` seconds late, and the
     * delay grows by `rate` each second. A model for a later sample is queued until then. A delay
     * that drifts beyond `max_delay` ends the stream.
     */
    virtual void set_delay(double delay, double rate = 0, int64_t at_sample = 0) = 0;

    //! Takes a complex gain for each channel, or one for all channels.
    virtual void set_gains(const std::vector<gr_complex>& gains) = 0;

    virtual double sky_freq() const = 0;

    //! Each channel's offset from `sky_freq`, in cycles per sample.
    virtual std::vector<double> channel_offsets() const = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

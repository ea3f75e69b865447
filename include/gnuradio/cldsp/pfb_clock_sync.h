// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Clock recovery with a bank of `filter_size` matched filters, whose prototype is `taps`.
 *
 * It gives `osps` outputs for each symbol. Outputs 1 to 3 are optional: the loop's error, rate and
 * phase, the last two counted in filters. In the complex form, a "time_est" tag sets the phase.
 */
template <class T>
class CLDSP_API pfb_clock_sync : public block
{
public:
    using sptr = std::shared_ptr<pfb_clock_sync>;

    static sptr make(double sps, float loop_bw, const std::vector<float>& taps,
                     unsigned filter_size = 32, float init_phase = 0,
                     float max_rate_deviation = 1.5F, int osps = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual float loop_bandwidth() const = 0;
    virtual float damping_factor() const = 0;
    virtual float alpha() const = 0;
    virtual float beta() const = 0;
    virtual float clock_rate() const = 0;
    float rate() const { return clock_rate(); }
    virtual float error() const = 0;
    virtual float phase() const = 0;

    //! The taps of the matched filters, and of the derivative filters.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual std::vector<std::vector<float>> diff_taps() const = 0;
    virtual std::vector<float> channel_taps(int channel) const = 0;
    virtual std::vector<float> diff_channel_taps(int channel) const = 0;
    virtual std::string taps_as_string() const = 0;
    virtual std::string diff_taps_as_string() const = 0;

    //! These two setters recompute alpha and beta.
    virtual void set_loop_bandwidth(float bw) = 0;
    virtual void set_damping_factor(float df) = 0;

    virtual void set_alpha(float alpha) = 0;
    virtual void set_beta(float beta) = 0;
    virtual void set_max_rate_deviation(float m) = 0;
    virtual void update_taps(const std::vector<float>& taps) = 0;

protected:
    using block::block;
};

using pfb_clock_sync_ccf = pfb_clock_sync<gr_complex>;
using pfb_clock_sync_fff = pfb_clock_sync<float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/digital/corr_est_cc.h>

namespace gr::cldsp {

/*!
 * \brief Finds a known sequence of samples, and tags its start with estimates of phase, time and
 * amplitude.
 *
 * Output 0 is the input, delayed by the length of `symbols`. Output 1 is optional, and is
 * the correlation. The tags are "corr_start", and `mark_delay` samples later "phase_est",
 * "time_est", "corr_est" and "amp_est". The threshold is a fraction of a perfect match's power.
 */
class CLDSP_API corr_est_cc : public block
{
public:
    using sptr = std::shared_ptr<corr_est_cc>;

    static sptr make(const std::vector<gr_complex>& symbols, float sps, unsigned mark_delay,
                     float threshold = 0.9F,
                     digital::tm_type threshold_method = digital::THRESHOLD_ABSOLUTE,
                     const std::string& device = "", int max_batch = 0);

    //! As in the stock block, these two get and set the matched filter's taps: the symbols reversed
    //! and conjugated.
    virtual std::vector<gr_complex> symbols() const = 0;
    virtual void set_symbols(const std::vector<gr_complex>& symbols) = 0;

    virtual unsigned mark_delay() const = 0;
    virtual void set_mark_delay(unsigned mark_delay) = 0;

    //! As in the stock block, the getter returns a power, but the setter takes a fraction.
    virtual float threshold() const = 0;
    virtual void set_threshold(float threshold) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

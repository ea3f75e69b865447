// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Simulates a channel: a sample clock offset of `epsilon`, multipath, a frequency offset in
 * cycles per sample, and Gaussian noise.
 *
 * The noise has GNU Radio's statistics but another sequence, which `noise_seed` fixes.
 */
class CLDSP_API channel_model : public block
{
public:
    using sptr = std::shared_ptr<channel_model>;

    static sptr make(double noise_voltage = 0, double frequency_offset = 0, double epsilon = 1,
                     const std::vector<gr_complex>& taps = { 1 }, double noise_seed = 0,
                     bool block_tags = false, const std::string& device = "", int max_batch = 0);

    //! As in GNU Radio, this is the voltage of I or Q alone: 1 / sqrt(2) of the value that was set.
    virtual double noise_voltage() const = 0;
    virtual double frequency_offset() const = 0;
    virtual double timing_offset() const = 0;
    virtual std::vector<gr_complex> taps() const = 0;

    virtual void set_noise_voltage(double noise_voltage) = 0;
    virtual void set_frequency_offset(double frequency_offset) = 0;
    virtual void set_timing_offset(double epsilon) = 0;
    virtual void set_taps(const std::vector<gr_complex>& taps) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

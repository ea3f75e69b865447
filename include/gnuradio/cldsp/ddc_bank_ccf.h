// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Up to 256 tuners on one input. Frequencies are in Hz.
 *
 * Output i equals freq_xlating_fir_filter_ccf at center_freqs[i]. With `vector_output` it is
 * element i of one output.
 */
class CLDSP_API ddc_bank_ccf : public decimator
{
public:
    using sptr = std::shared_ptr<ddc_bank_ccf>;

    static sptr make(int decimation, const std::vector<float>& taps,
                     const std::vector<double>& center_freqs, double samp_rate,
                     const std::string& device = "", int max_batch = 0, bool vector_output = false);

    virtual std::vector<float> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<float>& taps) = 0;

    virtual std::vector<double> center_freqs() const = 0;

    //! Takes as many frequencies as there are outputs. Each channel's phase is continuous.
    virtual void set_center_freqs(const std::vector<double>& center_freqs) = 0;
    virtual void set_center_freq(int channel, double center_freq) = 0;

protected:
    using decimator::decimator;
};

} // namespace gr::cldsp

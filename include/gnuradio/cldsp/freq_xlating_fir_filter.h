// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Shifts `center_freq` to 0 Hz, filters and decimates. Frequencies are in Hz.
 *
 * The phase is continuous across retuning and never drifts. A dict or pair with the key "freq" on
 * the message port `freq` retunes it. The first output after a retune has the tag "freq".
 */
template <class Tap, class Sample = gr_complex>
class CLDSP_API freq_xlating_fir_filter : public decimator
{
public:
    using sptr = std::shared_ptr<freq_xlating_fir_filter>;

    static sptr make(int decimation, const std::vector<Tap>& taps, double center_freq,
                     double sampling_freq, const std::string& device = "", int max_batch = 0);

    virtual std::vector<Tap> taps() const = 0;

    //! The number of taps may change. Samples that are older than the filter's history count as
    //! zero.
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

    virtual double center_freq() const = 0;
    virtual void set_center_freq(double center_freq) = 0;

protected:
    using decimator::decimator;
};

using freq_xlating_fir_filter_ccf = freq_xlating_fir_filter<float>;
using freq_xlating_fir_filter_ccc = freq_xlating_fir_filter<gr_complex>;
using freq_xlating_fir_filter_fcf = freq_xlating_fir_filter<float, float>;
using freq_xlating_fir_filter_fcc = freq_xlating_fir_filter<gr_complex, float>;

} // namespace gr::cldsp

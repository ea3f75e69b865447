// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/analog/sig_source_waveform.h>
#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief A signal generator whose phase never drifts. Frequencies are in Hz, phases in radians.
 *
 * The message port `cmd` takes a dict or a pair with the keys "freq", "ampl", "offset" and "phase".
 * Integer samples are computed in single precision, except those of constant and square waves.
 */
template <class T>
class CLDSP_API sig_source : public block
{
public:
    using sptr = std::shared_ptr<sig_source>;

    static sptr make(double sampling_freq, gr::analog::gr_waveform_t waveform, double wave_freq,
                     double ampl, T offset = 0, float phase = 0, const std::string& device = "",
                     int max_batch = 0);

    virtual double sampling_freq() const = 0;
    virtual gr::analog::gr_waveform_t waveform() const = 0;
    virtual double frequency() const = 0;
    virtual double amplitude() const = 0;
    virtual T offset() const = 0;

    //! The phase of the next sample, from -pi to pi.
    virtual float phase() const = 0;

    virtual void set_sampling_freq(double sampling_freq) = 0;
    virtual void set_waveform(gr::analog::gr_waveform_t waveform) = 0;
    virtual void set_frequency(double frequency) = 0;
    virtual void set_amplitude(double ampl) = 0;
    virtual void set_offset(T offset) = 0;
    virtual void set_phase(float phase) = 0;

protected:
    using block::block;
};

using sig_source_c = sig_source<gr_complex>;
using sig_source_f = sig_source<float>;
using sig_source_i = sig_source<std::int32_t>;

} // namespace gr::cldsp

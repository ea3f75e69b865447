// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Carrier recovery for BPSK, QPSK or 8PSK: `order` 2, 4 or 8.
 *
 * Output 0 is the corrected signal. Outputs 1 to 3 are optional: the loop's frequency, phase and
 * error. Angles are in radians, and frequencies in radians a sample. A "phase_est" tag sets the
 * phase at its sample. With `use_snr`, decisions are soft, against a noise floor in dB that comes
 * on the message port `noise`.
 *
 * The loop is serial, so it is slower on any device than GNU Radio's is on the CPU.
 */
class CLDSP_API costas_loop_cc : public block
{
public:
    using sptr = std::shared_ptr<costas_loop_cc>;

    static sptr make(float loop_bw, unsigned order, bool use_snr = false,
                     const std::string& device = "", int max_batch = 0);

    virtual float error() const = 0;
    virtual float get_loop_bandwidth() const = 0;
    virtual float get_damping_factor() const = 0;
    virtual float get_alpha() const = 0;
    virtual float get_beta() const = 0;
    virtual float get_frequency() const = 0;
    virtual float get_phase() const = 0;
    virtual float get_max_freq() const = 0;
    virtual float get_min_freq() const = 0;

    //! These two work out alpha and beta again.
    virtual void set_loop_bandwidth(float bw) = 0;
    virtual void set_damping_factor(float df) = 0;

    //! The gains of the phase and of the frequency, from 0 to 1.
    virtual void set_alpha(float alpha) = 0;
    virtual void set_beta(float beta) = 0;

    //! The frequency is kept within its limits.
    virtual void set_frequency(float freq) = 0;
    virtual void set_phase(float phase) = 0;
    virtual void set_max_freq(float freq) = 0;
    virtual void set_min_freq(float freq) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

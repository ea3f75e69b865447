// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/control_loop.h>

namespace gr::cldsp {

/*!
 * \brief Carrier recovery for BPSK, QPSK or 8PSK: `order` 2, 4 or 8.
 *
 * Output 0 is the corrected signal. Outputs 1 to 3 are optional: the loop's frequency, phase and
 * error. A "phase_est" tag sets the phase at its sample. With `use_snr`, decisions are soft,
 * against a noise floor in dB that comes on the message port `noise`.
 */
class CLDSP_API costas_loop_cc : public control_loop
{
public:
    using sptr = std::shared_ptr<costas_loop_cc>;

    static sptr make(float loop_bw, unsigned order, bool use_snr = false,
                     const std::string& device = "", int max_batch = 0);

    virtual float error() const = 0;

protected:
    using control_loop::control_loop;
};

} // namespace gr::cldsp

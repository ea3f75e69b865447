// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/control_loop.h>

namespace gr::cldsp {

//! \brief A phase-locked loop that mixes its input down by its carrier.
class CLDSP_API pll_carriertracking_cc : public control_loop
{
public:
    using sptr = std::shared_ptr<pll_carriertracking_cc>;

    static sptr make(float loop_bw, float max_freq, float min_freq, const std::string& device = "",
                     int max_batch = 0);

    //! Whether the smoothed in-phase part of the input is above the lock threshold.
    virtual bool lock_detector() const = 0;

    //! With the squelch on, the output is zero until the loop locks. Both setters return their
    //! argument.
    virtual bool squelch_enable(bool enable) = 0;
    virtual float set_lock_threshold(float threshold) = 0;

protected:
    using control_loop::control_loop;
};

} // namespace gr::cldsp

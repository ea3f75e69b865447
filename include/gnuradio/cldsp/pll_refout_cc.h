// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/control_loop.h>

namespace gr::cldsp {

//! \brief A phase-locked loop that outputs the recovered carrier, with a magnitude of 1.
class CLDSP_API pll_refout_cc : public control_loop
{
public:
    using sptr = std::shared_ptr<pll_refout_cc>;

    static sptr make(float loop_bw, float max_freq, float min_freq, const std::string& device = "",
                     int max_batch = 0);

protected:
    using control_loop::control_loop;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief An oscillator whose frequency, in radians per second, is `sensitivity` times the input.
class CLDSP_API vco_c : public block
{
public:
    using sptr = std::shared_ptr<vco_c>;

    static sptr make(double sampling_rate, double sensitivity, double amplitude,
                     const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

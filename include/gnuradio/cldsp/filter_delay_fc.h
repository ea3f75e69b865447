// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Makes complex samples from one or two real streams.
 *
 * The real part is the first input, delayed by half the filter's length. The imaginary part is the
 * last input, filtered. With a Hilbert transformer's taps, that is the analytic signal.
 */
class CLDSP_API filter_delay_fc : public block
{
public:
    using sptr = std::shared_ptr<filter_delay_fc>;

    static sptr make(const std::vector<float>& taps, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

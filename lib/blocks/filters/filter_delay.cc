// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/filter_and_delay.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/filter_delay_fc.h>

namespace gr::cldsp {

auto filter_delay_fc::make(const std::vector<float>& taps, const std::string& device, int max_batch)
    -> sptr
{
    return make_plain_block<filter_delay_fc>(
        make_runner<ops::filter_and_delay>("filter_delay_fc", device, max_batch, taps));
}

} // namespace gr::cldsp

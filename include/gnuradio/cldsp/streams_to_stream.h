// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Takes items from the inputs in turn.
class CLDSP_API streams_to_stream : public interpolator
{
public:
    using sptr = std::shared_ptr<streams_to_stream>;

    static sptr make(size_t itemsize, size_t nstreams, const std::string& device = "",
                     int max_batch = 0);

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Groups items into vectors. Between linked blocks it needs no launch.
class CLDSP_API stream_to_vector : public decimator
{
public:
    using sptr = std::shared_ptr<stream_to_vector>;

    static sptr make(size_t itemsize, size_t nitems_per_block, const std::string& device = "",
                     int max_batch = 0);

protected:
    using decimator::decimator;
};

} // namespace gr::cldsp

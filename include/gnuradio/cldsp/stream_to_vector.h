// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Joins so many items into one. Between linked blocks it costs no launch.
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

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Splits vectors into items. Between linked blocks it needs no launch.
class CLDSP_API vector_to_stream : public interpolator
{
public:
    using sptr = std::shared_ptr<vector_to_stream>;

    static sptr make(size_t itemsize, size_t nitems_per_block, const std::string& device = "",
                     int max_batch = 0);

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Drops the first items of a stream.
class CLDSP_API skiphead : public block
{
public:
    using sptr = std::shared_ptr<skiphead>;

    static sptr make(size_t itemsize, uint64_t nitems_to_skip, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Takes `blocksize` items from each connected input in turn.
class CLDSP_API interleave : public block
{
public:
    using sptr = std::shared_ptr<interleave>;

    static sptr make(size_t itemsize, unsigned blocksize = 1, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

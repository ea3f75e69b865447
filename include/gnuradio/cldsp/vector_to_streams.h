// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Splits each vector into one item for each output.
class CLDSP_API vector_to_streams : public block
{
public:
    using sptr = std::shared_ptr<vector_to_streams>;

    static sptr make(size_t itemsize, size_t nstreams, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

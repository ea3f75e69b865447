// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Makes a vector from one item of each input.
class CLDSP_API streams_to_vector : public block
{
public:
    using sptr = std::shared_ptr<streams_to_vector>;

    static sptr make(size_t itemsize, size_t nstreams, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

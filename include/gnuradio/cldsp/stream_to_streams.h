// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Gives items to the outputs in turn.
class CLDSP_API stream_to_streams : public decimator
{
public:
    using sptr = std::shared_ptr<stream_to_streams>;

    static sptr make(size_t itemsize, size_t nstreams, const std::string& device = "",
                     int max_batch = 0);

protected:
    using decimator::decimator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Passes the first `nitems` items, and then ends the stream. Its output is optional.
class CLDSP_API head : public block
{
public:
    using sptr = std::shared_ptr<head>;

    static sptr make(size_t sizeof_stream_item, uint64_t nitems, const std::string& device = "",
                     int max_batch = 0);

    //! Resets the count of items.
    virtual void reset() = 0;
    virtual void set_length(uint64_t nitems) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Drops the items of any number of inputs. Items on a linked edge are not downloaded.
class CLDSP_API null_sink : public block
{
public:
    using sptr = std::shared_ptr<null_sink>;

    static sptr make(size_t sizeof_stream_item, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

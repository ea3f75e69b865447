// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief RTL-SDR bytes to complex samples: (v - 127.5) / 127.5. An input item is one byte.
class CLDSP_API interleaved_uchar_to_complex : public block
{
public:
    using sptr = std::shared_ptr<interleaved_uchar_to_complex>;

    static sptr make(const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Unsigned bytes to floats.
class CLDSP_API uchar_to_float : public block
{
public:
    using sptr = std::shared_ptr<uchar_to_float>;

    static sptr make(const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

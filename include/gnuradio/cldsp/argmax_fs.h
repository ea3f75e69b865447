// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Finds the first maximum. Output 0 has its index, and output 1 the number of its input.
class CLDSP_API argmax_fs : public block
{
public:
    using sptr = std::shared_ptr<argmax_fs>;

    static sptr make(size_t vlen, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Input 0 times the conjugate of input 1.
class CLDSP_API multiply_conjugate_cc : public block
{
public:
    using sptr = std::shared_ptr<multiply_conjugate_cc>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The absolute value.
class CLDSP_API abs_ff : public block
{
public:
    using sptr = std::shared_ptr<abs_ff>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

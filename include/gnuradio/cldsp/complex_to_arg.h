// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The angle of each sample, in radians.
class CLDSP_API complex_to_arg : public block
{
public:
    using sptr = std::shared_ptr<complex_to_arg>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

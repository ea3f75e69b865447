// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Floats to unsigned bytes, rounded to even and clipped.
class CLDSP_API float_to_uchar : public block
{
public:
    using sptr = std::shared_ptr<float_to_uchar>;

    static sptr make(const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

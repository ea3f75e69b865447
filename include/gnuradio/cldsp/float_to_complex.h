// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Samples from real parts, and imaginary parts on an optional second input.
class CLDSP_API float_to_complex : public block
{
public:
    using sptr = std::shared_ptr<float_to_complex>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

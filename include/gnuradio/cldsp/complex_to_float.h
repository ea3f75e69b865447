// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The real part, and on an optional second output the imaginary part.
class CLDSP_API complex_to_float : public block
{
public:
    using sptr = std::shared_ptr<complex_to_float>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Input 0 divided by all the other inputs.
template <class T>
class CLDSP_API divide : public block
{
public:
    using sptr = std::shared_ptr<divide>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

using divide_cc = divide<gr_complex>;
using divide_ff = divide<float>;

} // namespace gr::cldsp

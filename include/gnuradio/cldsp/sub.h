// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Input 0 minus all the other inputs. Integers wrap.
template <class T>
class CLDSP_API sub : public block
{
public:
    using sptr = std::shared_ptr<sub>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

using sub_cc = sub<gr_complex>;
using sub_ff = sub<float>;
using sub_ii = sub<int32_t>;

} // namespace gr::cldsp

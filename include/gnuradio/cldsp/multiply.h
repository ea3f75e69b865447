// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The product of any number of inputs. Integers wrap.
template <class T>
class CLDSP_API multiply : public block
{
public:
    using sptr = std::shared_ptr<multiply>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

using multiply_cc = multiply<gr_complex>;
using multiply_ff = multiply<float>;
using multiply_ii = multiply<int32_t>;

} // namespace gr::cldsp

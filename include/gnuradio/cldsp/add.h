// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The sum of any number of inputs. Integers wrap.
template <class T>
class CLDSP_API add : public block
{
public:
    using sptr = std::shared_ptr<add>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

using add_cc = add<gr_complex>;
using add_ff = add<float>;
using add_ii = add<int32_t>;

} // namespace gr::cldsp

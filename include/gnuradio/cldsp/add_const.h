// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The input plus a constant.
template <class T>
class CLDSP_API add_const : public block
{
public:
    using sptr = std::shared_ptr<add_const>;

    static sptr make(T k, const std::string& device = "", int max_batch = 0);

    virtual T k() const = 0;
    virtual void set_k(T k) = 0;

protected:
    using block::block;
};

using add_const_cc = add_const<gr_complex>;
using add_const_ff = add_const<float>;
using add_const_ii = add_const<int32_t>;

} // namespace gr::cldsp

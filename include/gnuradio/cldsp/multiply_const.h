// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The input times a constant.
template <class T>
class CLDSP_API multiply_const : public block
{
public:
    using sptr = std::shared_ptr<multiply_const>;

    static sptr make(T k, size_t vlen = 1, const std::string& device = "", int max_batch = 0);

    virtual T k() const = 0;
    virtual void set_k(T k) = 0;

protected:
    using block::block;
};

using multiply_const_cc = multiply_const<gr_complex>;
using multiply_const_ff = multiply_const<float>;
using multiply_const_ii = multiply_const<int32_t>;

} // namespace gr::cldsp

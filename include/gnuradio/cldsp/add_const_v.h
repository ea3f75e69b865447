// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Each element of a vector plus its own constant.
template <class T>
class CLDSP_API add_const_v : public block
{
public:
    using sptr = std::shared_ptr<add_const_v>;

    static sptr make(const std::vector<T>& k, const std::string& device = "", int max_batch = 0);

    virtual std::vector<T> k() const = 0;

    //! Takes as many constants as a vector has elements.
    virtual void set_k(const std::vector<T>& k) = 0;

protected:
    using block::block;
};

using add_const_vcc = add_const_v<gr_complex>;
using add_const_vff = add_const_v<float>;
using add_const_vii = add_const_v<int32_t>;

} // namespace gr::cldsp

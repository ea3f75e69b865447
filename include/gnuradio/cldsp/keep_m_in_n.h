// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Keeps `m` of every `n` items, from `offset` on.
 *
 * If `offset` + `m` exceeds `n`, the selection wraps to the start of the same `n` items. Items stay
 * in order.
 */
class CLDSP_API keep_m_in_n : public block
{
public:
    using sptr = std::shared_ptr<keep_m_in_n>;

    static sptr make(size_t itemsize, int m, int n, int offset, const std::string& device = "",
                     int max_batch = 0);

    virtual void set_m(int m) = 0;
    virtual void set_n(int n) = 0;
    virtual void set_offset(int offset) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

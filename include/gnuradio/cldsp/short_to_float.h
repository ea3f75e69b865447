// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief 16-bit integers to floats, divided by `scale`.
class CLDSP_API short_to_float : public block
{
public:
    using sptr = std::shared_ptr<short_to_float>;

    static sptr make(size_t vlen = 1, float scale = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual float scale() const = 0;
    virtual void set_scale(float scale) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Floats times `scale` to 16-bit integers, rounded to even and clipped.
class CLDSP_API float_to_short : public block
{
public:
    using sptr = std::shared_ptr<float_to_short>;

    static sptr make(size_t vlen = 1, float scale = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual float scale() const = 0;
    virtual void set_scale(float scale) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

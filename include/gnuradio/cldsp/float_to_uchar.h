// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Floats times `scale`, plus `bias`, to unsigned bytes, rounded to even and clipped.
class CLDSP_API float_to_uchar : public block
{
public:
    using sptr = std::shared_ptr<float_to_uchar>;

    static sptr make(size_t vlen = 1, float scale = 1, float bias = 0,
                     const std::string& device = "", int max_batch = 0);

    virtual float scale() const = 0;
    virtual float bias() const = 0;

    virtual void set_scale(float scale) = 0;
    virtual void set_bias(float bias) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Signed bytes to floats, divided by `scale`.
class CLDSP_API char_to_float : public block
{
public:
    using sptr = std::shared_ptr<char_to_float>;

    static sptr make(size_t vlen = 1, float scale = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual float scale() const = 0;
    virtual void set_scale(float scale) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

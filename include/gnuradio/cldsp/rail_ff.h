// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Limits each item to the range from `lo` to `hi`.
class CLDSP_API rail_ff : public block
{
public:
    using sptr = std::shared_ptr<rail_ff>;

    static sptr make(float lo, float hi, const std::string& device = "", int max_batch = 0);

    virtual float lo() const = 0;
    virtual float hi() const = 0;

    virtual void set_lo(float lo) = 0;
    virtual void set_hi(float hi) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

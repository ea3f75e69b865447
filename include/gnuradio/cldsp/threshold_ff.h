// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Outputs 1 above `hi` and 0 below `lo`. Between them it keeps its last output.
class CLDSP_API threshold_ff : public block
{
public:
    using sptr = std::shared_ptr<threshold_ff>;

    static sptr make(float lo, float hi, float initial_state = 0, const std::string& device = "",
                     int max_batch = 0);

    virtual float lo() const = 0;
    virtual float hi() const = 0;
    virtual float last_state() const = 0;

    virtual void set_lo(float lo) = 0;
    virtual void set_hi(float hi) = 0;
    virtual void set_last_state(float last_state) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

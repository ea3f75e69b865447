// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Outputs zeros while the input's power, smoothed by `alpha`, is below the threshold.
class CLDSP_API simple_squelch_cc : public block
{
public:
    using sptr = std::shared_ptr<simple_squelch_cc>;

    static sptr make(double threshold_db, double alpha, const std::string& device = "",
                     int max_batch = 0);

    virtual double threshold() const = 0;

    //! Whether the squelch of the first channel is open.
    virtual bool unmuted() const = 0;

    //! The minimum, maximum and step for a slider that sets the threshold.
    virtual std::vector<float> squelch_range() const = 0;

    virtual void set_threshold(double decibels) = 0;
    virtual void set_alpha(double alpha) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

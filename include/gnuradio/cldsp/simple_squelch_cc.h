// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Zeros while the input's power, smoothed by `alpha`, is below the threshold.
class CLDSP_API simple_squelch_cc : public block
{
public:
    using sptr = std::shared_ptr<simple_squelch_cc>;

    static sptr make(double threshold_db, double alpha, const std::string& device = "",
                     int max_batch = 0);

    virtual double threshold() const = 0;

    //! Of the first channel.
    virtual bool unmuted() const = 0;

    //! The least, the most and the step for a control of the threshold.
    virtual std::vector<float> squelch_range() const = 0;

    virtual void set_threshold(double decibels) = 0;
    virtual void set_alpha(double alpha) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Measures the input's smoothed power. With an `Output` of float, it also outputs the power
 * as it was before each item.
 */
template <class T, class Output = void>
class CLDSP_API probe_avg_mag_sqrd : public block
{
public:
    using sptr = std::shared_ptr<probe_avg_mag_sqrd>;

    static sptr make(double threshold_db, double alpha = 0.0001, const std::string& device = "",
                     int max_batch = 0);

    virtual double level() const = 0;

    //! Whether the level has reached the threshold.
    virtual bool unmuted() const = 0;
    virtual double threshold() const = 0;

    virtual void set_alpha(double alpha) = 0;
    virtual void set_threshold(double decibels) = 0;
    virtual void reset() = 0;

protected:
    using block::block;
};

using probe_avg_mag_sqrd_c = probe_avg_mag_sqrd<gr_complex>;
using probe_avg_mag_sqrd_f = probe_avg_mag_sqrd<float>;
using probe_avg_mag_sqrd_cf = probe_avg_mag_sqrd<gr_complex, float>;

} // namespace gr::cldsp

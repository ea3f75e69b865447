// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Passes the input while its power, smoothed by `alpha`, is at `db` or above.
 *
 * It opens and closes over `ramp` items. While closed it outputs zeros, or nothing if `gate` is
 * set. Bursts have the tags "squelch_sob" and "squelch_eob".
 *
 * If `channels` is above 1, an item is a vector with one sample of each independent stream. Then
 * there are no such tags, and there can be no gate.
 */
template <class T>
class CLDSP_API pwr_squelch : public block
{
public:
    using sptr = std::shared_ptr<pwr_squelch>;

    static sptr make(double db, double alpha = 0.0001, int ramp = 0, bool gate = false,
                     const std::string& device = "", int max_batch = 0, int channels = 1);

    virtual int ramp() const = 0;
    virtual bool gate() const = 0;
    virtual double threshold() const = 0;

    //! Whether the squelch of the first channel is open.
    virtual bool unmuted() const = 0;

    //! The minimum, maximum and step for a slider that sets the threshold.
    virtual std::vector<float> squelch_range() const = 0;

    virtual void set_threshold(double db) = 0;
    virtual void set_alpha(double alpha) = 0;
    virtual void set_ramp(int ramp) = 0;
    virtual void set_gate(bool gate) = 0;

protected:
    using block::block;
};

using pwr_squelch_cc = pwr_squelch<gr_complex>;
using pwr_squelch_ff = pwr_squelch<float>;

} // namespace gr::cldsp

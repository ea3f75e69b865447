// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

#include <optional>

namespace gr::cldsp {

/*!
 * \brief Automatic gain control. With each item, the gain changes by rate (reference - |output|).
 *
 * If `channels` is above 1, an item is a vector with one sample of each independent stream.
 */
template <class T>
class CLDSP_API agc : public block
{
public:
    using sptr = std::shared_ptr<agc>;

    //! The default `max_gain` is the stock block's: 65536 in GNU Radio 3.10.5, and no limit
    //! in 3.10.12.
    static sptr make(float rate = 1e-4F, float reference = 1, float gain = 1,
                     std::optional<float> max_gain = {}, const std::string& device = "",
                     int max_batch = 0, int channels = 1);

    virtual float rate() const = 0;
    virtual float reference() const = 0;

    //! The gain of the first channel.
    virtual float gain() const = 0;

    //! A `max_gain` of 0 means no limit.
    virtual float max_gain() const = 0;

    virtual void set_rate(float rate) = 0;
    virtual void set_reference(float reference) = 0;
    virtual void set_gain(float gain) = 0;
    virtual void set_max_gain(float max_gain) = 0;

protected:
    using block::block;
};

using agc_cc = agc<gr_complex>;
using agc_ff = agc<float>;

} // namespace gr::cldsp

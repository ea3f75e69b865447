// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

#include <optional>

namespace gr::cldsp {

/*!
 * \brief An AGC with two rates. With each item, the gain falls by rate (|output| - reference).
 *
 * The rate is `attack_rate` while |output| - reference is above the gain, and otherwise
 * `decay_rate`. The default `max_gain` is the stock block's: 65536 in GNU Radio 3.10.5, and no
 * limit in 3.10.12.
 */
template <class T>
class CLDSP_API agc2 : public block
{
public:
    using sptr = std::shared_ptr<agc2>;

    static sptr make(float attack_rate = 0.1F, float decay_rate = 0.01F, float reference = 1,
                     float gain = 1, std::optional<float> max_gain = {},
                     const std::string& device = "", int max_batch = 0);

    virtual float attack_rate() const = 0;
    virtual float decay_rate() const = 0;
    virtual float reference() const = 0;
    virtual float gain() const = 0;

    //! A `max_gain` of 0 means no limit.
    virtual float max_gain() const = 0;

    virtual void set_attack_rate(float rate) = 0;
    virtual void set_decay_rate(float rate) = 0;
    virtual void set_reference(float reference) = 0;
    virtual void set_gain(float gain) = 0;
    virtual void set_max_gain(float max_gain) = 0;

protected:
    using block::block;
};

using agc2_cc = agc2<gr_complex>;
using agc2_ff = agc2<float>;

} // namespace gr::cldsp

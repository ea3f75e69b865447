// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Splits one stream into 2 to 65,536 equally spaced channels.
 *
 * The values are those of GNU Radio's pfb.channelizer_ccf. Channel c is centred on c / num_channels
 * of the input rate, and comes out at `oversample_rate` / num_channels of it. That rate must be
 * num_channels / i for a whole i from 1 to num_channels.
 *
 * `channel_map` lists the channel of each output, in any order and with repeats; empty means all.
 * The outputs are separate ports, or with `vector_output` the elements of one vector.
 */
class CLDSP_API pfb_channelizer : public block
{
public:
    using sptr = std::shared_ptr<pfb_channelizer>;

    static sptr make(int num_channels, const std::vector<float>& taps, double oversample_rate = 1,
                     const std::vector<int>& channel_map = {}, bool vector_output = false,
                     const std::string& device = "", int max_batch = 0);

    virtual int num_channels() const = 0;

    virtual std::vector<float> taps() const = 0;
    virtual void set_taps(const std::vector<float>& taps) = 0;

    virtual std::vector<int> channel_map() const = 0;

    //! The number of outputs cannot change.
    virtual void set_channel_map(const std::vector<int>& channel_map) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

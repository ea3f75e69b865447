// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Splits a stream into `numchans` channels. Its inputs are the outputs of a
 * stream_to_streams.
 *
 * Any number of the first outputs may be connected. pfb_channelizer takes the stream on one input.
 */
class CLDSP_API pfb_channelizer_ccf : public block
{
public:
    using sptr = std::shared_ptr<pfb_channelizer_ccf>;

    static sptr make(unsigned numchans, const std::vector<float>& taps, float oversample_rate,
                     const std::string& device = "", int max_batch = 0);

    //! The taps of each branch filter.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual void print_taps() const = 0;
    virtual void set_taps(const std::vector<float>& taps) = 0;

    virtual std::vector<int> channel_map() const = 0;

    //! The map needs an entry for each connected port. An empty map changes nothing.
    virtual void set_channel_map(const std::vector<int>& map) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

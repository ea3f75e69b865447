// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Extracts one of `decim` equally spaced channels. Its inputs are the outputs of a
 * stream_to_streams.
 *
 * As in the stock block, a second run keeps the history of the first if `use_fft_filters` is set,
 * and set_channel() has no effect without `use_fft_rotator`.
 */
class CLDSP_API pfb_decimator_ccf : public block
{
public:
    using sptr = std::shared_ptr<pfb_decimator_ccf>;

    static sptr make(unsigned decim, const std::vector<float>& taps, unsigned channel,
                     bool use_fft_rotator = true, bool use_fft_filters = true,
                     const std::string& device = "", int max_batch = 0);

    //! The taps of each branch filter.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual void print_taps() const = 0;
    virtual void set_taps(const std::vector<float>& taps) = 0;

    virtual void set_channel(unsigned channel) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Joins up to `numchans` inputs into one stream at `numchans` times their rate.
 *
 * With `twox` there are twice as many channels to choose from, half as far apart.
 */
class CLDSP_API pfb_synthesizer_ccf : public interpolator
{
public:
    using sptr = std::shared_ptr<pfb_synthesizer_ccf>;

    static sptr make(unsigned numchans, const std::vector<float>& taps, bool twox = false,
                     const std::string& device = "", int max_batch = 0);

    //! The taps of each branch filter.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual void print_taps() const = 0;
    virtual void set_taps(const std::vector<float>& taps) = 0;

    virtual std::vector<int> channel_map() const = 0;

    //! The map needs an entry for each connected port. An empty map changes nothing.
    virtual void set_channel_map(const std::vector<int>& map) = 0;

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief A polyphase interpolator. The taps are at the output rate.
class CLDSP_API pfb_interpolator_ccf : public interpolator
{
public:
    using sptr = std::shared_ptr<pfb_interpolator_ccf>;

    static sptr make(unsigned interp, const std::vector<float>& taps,
                     const std::string& device = "", int max_batch = 0);

    //! The taps of each branch filter.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual void print_taps() const = 0;
    virtual void set_taps(const std::vector<float>& taps) = 0;

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

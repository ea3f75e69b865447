// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief A one-pole filter, y += alpha (x - y), on each element of a vector.
template <class T>
class CLDSP_API single_pole_iir_filter : public block
{
public:
    using sptr = std::shared_ptr<single_pole_iir_filter>;

    static sptr make(double alpha, unsigned vlen = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual void set_taps(double alpha) = 0;

protected:
    using block::block;
};

using single_pole_iir_filter_cc = single_pole_iir_filter<gr_complex>;
using single_pole_iir_filter_ff = single_pole_iir_filter<float>;

} // namespace gr::cldsp

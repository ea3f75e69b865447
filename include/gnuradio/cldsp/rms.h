// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The square root of the input's power, smoothed by `alpha`.
template <class T>
class CLDSP_API rms : public block
{
public:
    using sptr = std::shared_ptr<rms>;

    static sptr make(double alpha = 0.0001, const std::string& device = "", int max_batch = 0);

    virtual void set_alpha(double alpha) = 0;

protected:
    using block::block;
};

using rms_cf = rms<gr_complex>;
using rms_ff = rms<float>;

} // namespace gr::cldsp

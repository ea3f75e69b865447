// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Samples times `scale_factor` to pairs of 16-bit integers, rounded to even and clipped.
 *
 * An output item is one integer, or with `vector` one pair.
 */
class CLDSP_API complex_to_interleaved_short : public interpolator
{
public:
    using sptr = std::shared_ptr<complex_to_interleaved_short>;

    static sptr make(bool vector = false, float scale_factor = 1, const std::string& device = "",
                     int max_batch = 0);

    virtual void set_scale_factor(float new_value) = 0;

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief `gain` times the angle, in radians, from each sample to the next.
 *
 * If `channels` is above 1, an item is a vector with one sample of each independent stream.
 */
class CLDSP_API quadrature_demod_cf : public block
{
public:
    using sptr = std::shared_ptr<quadrature_demod_cf>;

    static sptr make(float gain, const std::string& device = "", int max_batch = 0,
                     int channels = 1);

    virtual float gain() const = 0;
    virtual void set_gain(float gain) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

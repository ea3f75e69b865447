// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief `scale` times the sum of the last `length` items.
 *
 * Rounding errors do not accumulate, so `max_iter` has no effect.
 */
template <class T>
class CLDSP_API moving_average : public block
{
public:
    using sptr = std::shared_ptr<moving_average>;

    static sptr make(int length, T scale, int max_iter = 4096, unsigned vlen = 1,
                     const std::string& device = "", int max_batch = 0);

    virtual int length() const = 0;
    virtual T scale() const = 0;

    //! If the length grows, items that are older than the old length count as zero.
    virtual void set_length_and_scale(int length, T scale) = 0;
    virtual void set_length(int length) = 0;
    virtual void set_scale(T scale) = 0;

protected:
    using block::block;
};

using moving_average_cc = moving_average<gr_complex>;
using moving_average_ff = moving_average<float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Pairs of 16-bit integers to complex samples, divided by `scale_factor`.
 *
 * An input item is one integer, or with `vector_input` one pair. With `swap`, Q comes before I.
 */
class CLDSP_API interleaved_short_to_complex : public decimator
{
public:
    using sptr = std::shared_ptr<interleaved_short_to_complex>;

    static sptr make(bool vector_input = false, bool swap = false, float scale_factor = 1,
                     const std::string& device = "", int max_batch = 0);

    virtual void set_swap(bool swap) = 0;
    virtual void set_scale_factor(float new_value) = 0;

protected:
    using decimator::decimator;
};

} // namespace gr::cldsp

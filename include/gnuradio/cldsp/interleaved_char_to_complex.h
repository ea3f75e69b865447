// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Pairs of signed bytes to complex samples, divided by `scale_factor`.
 *
 * An input item is one byte, or with `vector_input` one pair.
 */
class CLDSP_API interleaved_char_to_complex : public decimator
{
public:
    using sptr = std::shared_ptr<interleaved_char_to_complex>;

    static sptr make(bool vector_input = false, float scale_factor = 1,
                     const std::string& device = "", int max_batch = 0);

    virtual void set_scale_factor(float new_value) = 0;

protected:
    using decimator::decimator;
};

} // namespace gr::cldsp

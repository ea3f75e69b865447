// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief The greatest element of all inputs' vectors.
 *
 * If `vlen_out` is `vlen` and not 1, the maximum is taken across the inputs, element by element.
 */
class CLDSP_API max_ff : public block
{
public:
    using sptr = std::shared_ptr<max_ff>;

    static sptr make(size_t vlen, size_t vlen_out = 1, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

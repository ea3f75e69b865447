// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Repeats each item. A pair on the message port `interpolation` changes the count.
class CLDSP_API repeat : public interpolator
{
public:
    using sptr = std::shared_ptr<repeat>;

    static sptr make(size_t itemsize, int times, const std::string& device = "", int max_batch = 0);

protected:
    using interpolator::interpolator;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The magnitude on output 0, and the angle in radians on output 1.
class CLDSP_API complex_to_magphase : public block
{
public:
    using sptr = std::shared_ptr<complex_to_magphase>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

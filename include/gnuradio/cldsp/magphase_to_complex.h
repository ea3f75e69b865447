// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Complex samples from magnitudes on input 0 and radians on input 1.
class CLDSP_API magphase_to_complex : public block
{
public:
    using sptr = std::shared_ptr<magphase_to_complex>;

    static sptr make(size_t vlen = 1, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief n * log10(x) + k. Inputs below the smallest normal float count as that.
class CLDSP_API nlog10_ff : public block
{
public:
    using sptr = std::shared_ptr<nlog10_ff>;

    static sptr make(float n = 1, size_t vlen = 1, float k = 0, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

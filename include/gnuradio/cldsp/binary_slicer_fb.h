// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Outputs 1 if the input is zero or above, and otherwise 0.
class CLDSP_API binary_slicer_fb : public block
{
public:
    using sptr = std::shared_ptr<binary_slicer_fb>;

    static sptr make(const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

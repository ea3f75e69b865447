// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The complex conjugate.
class CLDSP_API conjugate_cc : public block
{
public:
    using sptr = std::shared_ptr<conjugate_cc>;

    static sptr make(const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Keeps the last of every `n` items.
class CLDSP_API keep_one_in_n : public block
{
public:
    using sptr = std::shared_ptr<keep_one_in_n>;

    static sptr make(size_t itemsize, int n, const std::string& device = "", int max_batch = 0);

    //! This restarts the count.
    virtual void set_n(int n) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

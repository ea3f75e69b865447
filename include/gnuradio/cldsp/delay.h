// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Delays each stream by `items`. A number on the message port `dly` changes the delay.
class CLDSP_API delay : public block
{
public:
    using sptr = std::shared_ptr<delay>;

    static sptr make(size_t itemsize, int items, const std::string& device = "", int max_batch = 0);

    virtual int dly() const = 0;

    //! A longer delay adds zeros, and a shorter one drops items.
    virtual void set_dly(int d) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Passes the input, or zeros in its place. The message port `set_mute` takes a boolean.
template <class T>
class CLDSP_API mute_blk : public block
{
public:
    using sptr = std::shared_ptr<mute_blk>;

    static sptr make(bool mute = false, const std::string& device = "", int max_batch = 0);

    virtual bool mute() const = 0;
    virtual void set_mute(bool mute) = 0;

protected:
    using block::block;
};

using mute_cc = mute_blk<gr_complex>;
using mute_ff = mute_blk<float>;
using mute_ii = mute_blk<int32_t>;
using mute_ss = mute_blk<int16_t>;

} // namespace gr::cldsp

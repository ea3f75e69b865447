// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief The input less its moving average over `D` items, taken twice, or in the long form four
 * times.
 *
 * With `channels`, an item is a vector of so many independent streams.
 */
template <class T>
class CLDSP_API dc_blocker : public block
{
public:
    using sptr = std::shared_ptr<dc_blocker>;

    static sptr make(int D, bool long_form = true, const std::string& device = "",
                     int max_batch = 0, int channels = 1);

    virtual int group_delay() const = 0;

protected:
    using block::block;
};

using dc_blocker_cc = dc_blocker<gr_complex>;
using dc_blocker_ff = dc_blocker<float>;

} // namespace gr::cldsp

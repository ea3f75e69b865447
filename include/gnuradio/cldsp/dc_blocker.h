// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Removes DC by subtracting a cascade of moving averages over `D` items. The cascade has two
 * of them, or four in the long form.
 *
 * If `channels` is above 1, an item is a vector with one sample of each independent stream.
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

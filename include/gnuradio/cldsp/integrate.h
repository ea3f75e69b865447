// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief The sum of every `decim` items.
template <class T>
class CLDSP_API integrate : public decimator
{
public:
    using sptr = std::shared_ptr<integrate>;

    static sptr make(int decim, unsigned vlen = 1, const std::string& device = "",
                     int max_batch = 0);

protected:
    using decimator::decimator;
};

using integrate_cc = integrate<gr_complex>;
using integrate_ff = integrate<float>;

} // namespace gr::cldsp

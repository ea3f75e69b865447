// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Exchanges I and Q.
 *
 * `datatype` is 1 for complex items, 2 for interleaved shorts and 3 for interleaved bytes, and
 * `datasize` is 8, 2 or 1 to match.
 */
class CLDSP_API swap_iq : public block
{
public:
    using sptr = std::shared_ptr<swap_iq>;

    static sptr make(int datatype, int datasize, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

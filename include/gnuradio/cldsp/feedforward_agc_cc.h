// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Scales each sample so that the peak of the next `nsamples` samples equals `reference`.
 *
 * The output is delayed by `nsamples` - 1 samples.
 */
class CLDSP_API feedforward_agc_cc : public block
{
public:
    using sptr = std::shared_ptr<feedforward_agc_cc>;

    static sptr make(int nsamples, float reference, const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

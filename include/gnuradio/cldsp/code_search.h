// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Finds the delay and the Doppler shift of periodic codes, as in GNSS acquisition.
 *
 * A frame is as long as a code. A search adds up the squared circular correlations of `noncoherent`
 * frames, for each of `dopplers` (in Hz) and every lag. The first of each `decimation` searches
 * gives a PDU on `found`. Its dict has `offset`, the first sample, and for each code `delay` (in
 * samples), `doppler` and `ratio`, the peak over the mean. Its vector is `ratio`.
 */
class CLDSP_API code_search : public block
{
public:
    using sptr = std::shared_ptr<code_search>;

    static sptr make(const std::vector<std::vector<gr_complex>>& codes, double samp_rate,
                     const std::vector<double>& dopplers, int noncoherent = 1, int decimation = 1,
                     const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp

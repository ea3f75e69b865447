// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Finds the delay and phase of each input against input 0, frame by frame.
 *
 * Every `decimation`-th frame, from the first, gives a PDU on the port `corr`. Its dict has
 * `offset` (the frame's first sample) and three f32vectors with an entry for each other input:
 *
 * - `delay`: its delay in samples, from -max_lag to max_lag, with a fractional part
 * - `score`: from 0 to 1, the correlation divided by the energy of the overlapping samples
 * - `phase`: its phase minus that of input 0, in radians
 *
 * The PDU's vector is `delay`. `weighting` is "none", or "phat" to whiten the spectrum, which
 * sharpens the peak of a coloured signal.
 */
template <class Sample>
class CLDSP_API xcorrelate : public block
{
public:
    using sptr = std::shared_ptr<xcorrelate>;

    static sptr make(int num_inputs, int frame_length, int max_lag, int decimation = 1,
                     const std::string& weighting = "none", const std::string& device = "",
                     int max_batch = 0);

protected:
    using block::block;
};

using xcorrelate_c = xcorrelate<gr_complex>;
using xcorrelate_f = xcorrelate<float>;

} // namespace gr::cldsp

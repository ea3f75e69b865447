// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Divides the rate by any `resamp_ratio`, with GNU Radio's interpolator of 8 taps.
 *
 * A dict with the keys "resamp_ratio" or "mu" on the port `msg_in` changes those.
 */
template <class T>
class CLDSP_API mmse_resampler : public block
{
public:
    using sptr = std::shared_ptr<mmse_resampler>;

    static sptr make(float phase_shift, float resamp_ratio, const std::string& device = "",
                     int max_batch = 0);

    //! The fractional sampling phase of the next output, from 0 to 1.
    virtual float mu() const = 0;
    virtual void set_mu(float mu) = 0;

    virtual float resamp_ratio() const = 0;
    virtual void set_resamp_ratio(float resamp_ratio) = 0;

protected:
    using block::block;
};

using mmse_resampler_cc = mmse_resampler<gr_complex>;
using mmse_resampler_ff = mmse_resampler<float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/digital/constellation.h>
#include <gnuradio/digital/interpolating_resampler_type.h>
#include <gnuradio/digital/timing_error_detector_type.h>

namespace gr::cldsp {

/*!
 * \brief A symbol synchroniser with any of GNU Radio's timing error detectors and interpolators.
 *
 * It gives `osps` outputs for each symbol. Outputs 1 to 3 are optional: the error, and the
 * instantaneous and the average period in samples. A "time_est" or "clock_est" tag restarts the
 * clock. The `slicer`, where the detector needs one, must choose the nearest point.
 */
template <class T>
class CLDSP_API symbol_sync : public block
{
public:
    using sptr = std::shared_ptr<symbol_sync>;

    static sptr make(digital::ted_type detector_type, float sps, float loop_bw,
                     float damping_factor = 1, float ted_gain = 1, float max_deviation = 1.5F,
                     int osps = 1, const digital::constellation_sptr& slicer = {},
                     digital::ir_type interp_type = digital::IR_MMSE_8TAP, int n_filters = 128,
                     const std::vector<float>& taps = {}, const std::string& device = "",
                     int max_batch = 0);

    virtual float loop_bandwidth() const = 0;
    virtual float damping_factor() const = 0;
    virtual float ted_gain() const = 0;
    virtual float alpha() const = 0;
    virtual float beta() const = 0;
    virtual float sps() const = 0;

    //! These three setters recompute alpha and beta.
    virtual void set_loop_bandwidth(float omega_n_norm) = 0;
    virtual void set_damping_factor(float zeta) = 0;
    virtual void set_ted_gain(float ted_gain) = 0;

    virtual void set_alpha(float alpha) = 0;
    virtual void set_beta(float beta) = 0;
    virtual void set_sps(float sps) = 0;

protected:
    using block::block;
};

using symbol_sync_cc = symbol_sync<gr_complex>;
using symbol_sync_ff = symbol_sync<float>;

} // namespace gr::cldsp

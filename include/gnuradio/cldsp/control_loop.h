// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief The base of the carrier loops, with the methods of GNU Radio's control_loop.
 *
 * Angles are in radians, and frequencies in radians per sample. Each step needs the one before, so
 * a single loop is no faster than the stock block. Many loops in a shared context run in one
 * launch.
 */
class CLDSP_API control_loop : public block
{
public:
    virtual float get_loop_bandwidth() const = 0;
    virtual float get_damping_factor() const = 0;
    virtual float get_alpha() const = 0;
    virtual float get_beta() const = 0;
    virtual float get_frequency() const = 0;
    virtual float get_phase() const = 0;
    virtual float get_max_freq() const = 0;
    virtual float get_min_freq() const = 0;

    //! These two setters recompute alpha and beta.
    virtual void set_loop_bandwidth(float bw) = 0;
    virtual void set_damping_factor(float df) = 0;

    //! The gains of the phase and of the frequency, from 0 to 1.
    virtual void set_alpha(float alpha) = 0;
    virtual void set_beta(float beta) = 0;

    //! The frequency is kept within its limits.
    virtual void set_frequency(float freq) = 0;
    virtual void set_phase(float phase) = 0;
    virtual void set_max_freq(float freq) = 0;
    virtual void set_min_freq(float freq) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp

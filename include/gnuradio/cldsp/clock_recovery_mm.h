// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Mueller and Muller's clock recovery, with one output for each symbol.
 *
 * `omega` is the number of samples per symbol, and may vary by the fraction `omega_relative_limit`.
 * `mu` is the fractional sampling phase, from 0 to 1. The complex form has an optional output for
 * the error.
 */
template <class T>
class CLDSP_API clock_recovery_mm : public block
{
public:
    using sptr = std::shared_ptr<clock_recovery_mm>;

    static sptr make(float omega, float gain_omega, float mu, float gain_mu,
                     float omega_relative_limit, const std::string& device = "", int max_batch = 0);

    virtual float mu() const = 0;
    virtual float omega() const = 0;
    virtual float gain_mu() const = 0;
    virtual float gain_omega() const = 0;

    virtual void set_mu(float mu) = 0;
    virtual void set_omega(float omega) = 0;
    virtual void set_gain_mu(float gain_mu) = 0;
    virtual void set_gain_omega(float gain_omega) = 0;

    //! Accepts only false, because the block cannot log each symbol.
    virtual void set_verbose(bool verbose) = 0;

protected:
    using block::block;
};

using clock_recovery_mm_cc = clock_recovery_mm<gr_complex>;
using clock_recovery_mm_ff = clock_recovery_mm<float>;

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/control_loop.h>

namespace gr::cldsp {

/*!
 * \brief A frequency-locked loop that balances the power at the two edges of a pulse-shaped signal.
 *
 * Output 0 is the corrected signal, delayed by `filter_size` samples. Outputs 1 to 3 are optional:
 * the loop's frequency, phase and error. The filters are scaled as the installed GNU Radio's are.
 */
class CLDSP_API fll_band_edge_cc : public control_loop
{
public:
    using sptr = std::shared_ptr<fll_band_edge_cc>;

    static sptr make(float samps_per_sym, float rolloff, int filter_size, float bandwidth,
                     const std::string& device = "", int max_batch = 0);

    virtual float samples_per_symbol() const = 0;
    virtual float rolloff() const = 0;
    virtual int filter_size() const = 0;
    virtual void print_taps() const = 0;

    //! These setters redesign the filters and clear their history.
    virtual void set_samples_per_symbol(float sps) = 0;
    virtual void set_rolloff(float rolloff) = 0;
    virtual void set_filter_size(int filter_size) = 0;

protected:
    using control_loop::control_loop;
};

} // namespace gr::cldsp

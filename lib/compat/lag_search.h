// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlation.h"

#include <cstdint>

namespace gr::cldsp::compat {

/*!
 * Finds the lag s with the largest sum of x[n + s] y[n], normalised by the energies that overlap.
 * x is input 0 and y each other input; complex samples count by their magnitudes.
 *
 * An output item is one `finding` for each input after the first.
 */
class lag_search : public ops::op
{
public:
    struct finding {
        float score;
        int32_t lag;
    };

    //! The last of every `decimation` frames is analysed. `first_lag` is the furthest from zero.
    lag_search(const opencl::queue& owner, ops::samples kind, int inputs, int frame_length,
               int first_lag, int last_lag, int decimation);

    ops::amount fit(ops::amount limit) const override;
    void reserve(ops::amount capacity) override;
    void run(const ops::job& work) override;
    void advance(ops::amount done) override;
    void restart() override { d_frames_passed = 0; }

private:
    size_t correlation_count(size_t frames) const;
    size_t energy_count(size_t frames) const;

    const opencl::queue& d_queue;
    size_t d_inputs;
    size_t d_length;
    size_t d_reach;
    size_t d_lags;
    size_t d_decimation;
    size_t d_group;
    ops::correlator d_correlator;
    opencl::kernel d_sum_energies;
    opencl::kernel d_best_lag;
    opencl::buffer d_correlations;
    opencl::buffer d_energies;
    size_t d_frames_passed = 0; //!< Since the last that was analysed
};

} // namespace gr::cldsp::compat

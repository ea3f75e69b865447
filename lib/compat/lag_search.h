// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlators/frame_correlation.h"

#include <cstdint>

namespace gr::cldsp::compat {

/*!
 * Finds the lag s with the largest sum of x[n + s] y[n], normalised by the energies that overlap.
 * x is input 0 and y each other input; complex samples count by their magnitudes.
 */
class lag_search : public ops::frame_correlation
{
public:
    struct finding {
        float score;
        int32_t lag;
    };

    //! The last of every `decimation` frames is analysed. `first_lag` is the furthest from zero.
    lag_search(const opencl::queue& owner, ops::samples kind, int inputs, int frame_length,
               int first_lag, int last_lag, int decimation);

    void reserve(ops::amount capacity) override;

private:
    void search(const batch& work) override;
    size_t energy_count(size_t frames) const;

    size_t d_tried; //!< Lags, from the lowest up
    opencl::kernel d_sum_energies;
    opencl::kernel d_best_lag;
    opencl::buffer d_energies;
};

} // namespace gr::cldsp::compat

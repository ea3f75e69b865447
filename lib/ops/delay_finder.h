// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlation.h"

#include <cstdint>

namespace gr::cldsp::ops {

/*!
 * For each analysed frame, how each input differs from input 0.
 *
 * An output item is one `finding` for each input after the first.
 */
class delay_finder : public op
{
public:
    struct finding {
        float delay;
        float score;
        float phase;
    };

    //! Frames 0, `decimation`, 2 * `decimation` ... are analysed.
    delay_finder(const opencl::queue& owner, samples kind, int inputs, int frame_length,
                 int max_lag, int decimation, bool whiten);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_frames_to_skip = 0; }

private:
    size_t lags() const;

    const opencl::queue& d_queue;
    size_t d_inputs;
    size_t d_length;
    size_t d_max_lag;
    size_t d_decimation;
    size_t d_group;
    correlator d_correlator;
    opencl::kernel d_peak;
    opencl::buffer d_correlations;
    size_t d_frames_to_skip = 0;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlators/frame_correlation.h"

namespace gr::cldsp::ops {

//! For each analysed frame, how each input differs from input 0: kernels/correlators/delay_peak.cl.
class delay_finder : public frame_correlation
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

private:
    void search(const batch& work) override;

    opencl::kernel d_peak;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlators/correlation.h"

namespace gr::cldsp::ops {

/*!
 * Correlates every so many frames of each input with input 0's, with no wrapping round. A derived
 * op searches the correlations, and its output item is a finding for each input after the first.
 */
class frame_correlation : public op
{
public:
    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) final;
    void advance(amount done) override;
    void restart() override { d_frames_to_skip = d_design.first_frame; }

protected:
    struct design {
        size_t inputs;
        size_t length;
        size_t reach; //!< Lags go from -reach to reach.
        size_t decimation;
        size_t first_frame; //!< The first that is analysed, below `decimation`
    };

    //! The frames of one launch.
    struct batch {
        opencl::argument samples;
        frame_layout frames;
        opencl::argument
            correlations; //!< For each other input, every lag of one frame after another
        size_t pitch;     //!< From one input's correlations to the next's
        opencl::argument findings;
    };

    frame_correlation(const opencl::queue& owner, const design& wanted,
                      const correlator::options& how, size_t finding_size);

    //! Enqueues the kernels that make the findings.
    virtual void search(const batch& work) = 0;

    const opencl::queue& d_queue;
    const design d_design;
    const size_t d_group; //!< The work-items that share a search

private:
    size_t lags() const { return 2 * d_design.reach + 1; }

    correlator d_correlator;
    opencl::buffer d_correlations;
    size_t d_frames_to_skip;
};

} // namespace gr::cldsp::ops

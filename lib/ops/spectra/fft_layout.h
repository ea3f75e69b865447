// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/context.h"

#include <optional>
#include <vector>

namespace gr::cldsp::ops {

//! A transform that one kernel is to do, and which neighbours lie side by side in memory.
struct fft_task {
    size_t length;
    bool across_in = false; //!< The same point of neighbouring transforms, not neighbouring points
    bool across_out = false;
    bool plain = false; //!< The kernel needs few registers for other work.
};

//! How kernels/spectra/fft_group.cl or fft_wide.cl does a task. Those explain the words.
struct fft_layout {
    //! Where the points lie in local memory between two stages.
    struct joint {
        size_t pitch;
        size_t lane_step;
        size_t step;
    };

    fft_task task;
    bool wide = false;
    std::vector<size_t> radices; //!< Of the stages, the largest first
    size_t threads = 1;
    size_t lanes = 1;
    bool whole_points = false;
    size_t pieces = 1;
    std::vector<joint> joints;

    //! The best layout, or none if the length has a prime factor above 5 or does not fit.
    static std::optional<fft_layout> choose(const opencl::context& where, const fft_task& task,
                                            size_t most_group);

    size_t group() const { return wide ? 1 : threads * lanes; }
    size_t span(size_t stage) const;
    bool across(size_t stage) const { return stage == 0 ? task.across_in : task.across_out; }

    //! The points that a work-item holds in one stage, or in the fullest.
    size_t points(size_t stage) const;
    size_t points() const;

    //! Of local memory.
    size_t cells() const;
};

} // namespace gr::cldsp::ops

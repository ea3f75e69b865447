// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/convolver.h"

namespace gr::cldsp::ops {

//! Moves a tuner's taps up to a new centre on the device, so that a retune is only a few numbers.
class tap_shifter
{
public:
    //! Value i of a layout is tap number `first` + `stride` * (i % `run`) + i / `run`.
    struct layout {
        size_t count;
        int first;
        int stride;
        size_t run;
        float scale = 1;
    };

    tap_shifter(const opencl::queue& owner, const std::vector<complex>& taps);

    //! Enqueues the taps, moved up by `step` (as from phase_of_turns), from value `first` of `out`
    //! on.
    void run(cl_ulong step, const layout& order, const opencl::buffer& out, size_t first);

private:
    opencl::buffer d_taps;
    opencl::kernel d_kernel;
};

//! Applies any bank with one slow kernel, which serves until a fitted one has been compiled.
class general_form : public convolver
{
public:
    //! Compiles the kernels of both classes, unless the context has them.
    static void prepare(const opencl::queue& owner);

    //! Whether its loop over the taps would run to its end, which on llvmpipe it may not.
    static bool can_apply(const filter_bank& bank, const opencl::device& target);

    general_form(const opencl::queue& owner, const filter_bank& bank);

    void tune(size_t channel, tap_shifter& taps, cl_ulong step) override;
    void run(const job& work, const filter_position& at) override;

private:
    filter_bank d_bank; //!< Without its taps
    opencl::buffer d_taps;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops

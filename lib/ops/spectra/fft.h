// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"
#include "ops/spectra/fft_pass.h"

#include <vector>

namespace gr::cldsp::ops {

//! Forward transforms of complex values from one buffer to another, and nothing more.
class plain_fft
{
public:
    explicit plain_fft(fft_plan& plan);

    void run(const opencl::buffer& in, const opencl::buffer& out, size_t count);

private:
    size_t d_size;
    fft_pass d_pass;
};

//! Unscaled transforms of vectors, with GNU Radio's window and shift.
class fft : public op
{
public:
    fft(const opencl::queue& owner, samples input, int size, bool forward,
        const std::vector<float>& window, bool shift);

    //! Takes an empty window or one of the transform's length; throws for any other.
    void set_window(const std::vector<float>& window);

    void reserve(amount capacity) override { d_plan.reserve(capacity.outputs); }
    void run(const job& work) override;
    std::optional<chain_host> as_chain_host() override;

    //! Replaces each run of `plan.size()` values by its forward transform. For set-up.
    static opencl::buffer spectra_of(fft_plan& plan, const std::vector<complex>& values);

private:
    samples d_input;
    fft_plan d_plan;
    opencl::buffer d_window;
    bool d_windowed = false;
    cl_uint d_shift;
    std::optional<fft_pass> d_pass;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"
#include "ops/spectra/fft_layout.h"

#include <complex>
#include <string>

namespace gr::cldsp::ops {

//! The kernel text and the twiddles of a layout. They serve any pass.
class fused_fft
{
public:
    fused_fft(const opencl::queue& owner, fft_layout layout);

    const fft_layout& layout() const { return d_layout; }

    //! `pass` is the program up to and including kernels/spectra/fft_steps.cl.
    opencl::kernel build(const std::string& pass, opencl::defines shape) const;

    //! Enqueues what build() gave. `arguments` are the values of STEP_PARAMETERS.
    void launch(opencl::kernel& built, size_t parts, std::vector<opencl::argument> arguments) const;

private:
    const opencl::queue& d_queue;
    fft_layout d_layout;
    std::string d_source;
    opencl::buffer d_twiddles;
};

//! exp(-2 pi j power / size)
std::complex<float> root_of_unity(size_t power, size_t size);

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/spectra/fft_pass.h"

#include <array>
#include <vector>

namespace gr::cldsp::ops {

//! Windowed, overlapping transforms, reduced to one shifted power spectrum for each `average`.
class power_spectrum : public op
{
public:
    power_spectrum(const opencl::queue& owner, int size, const std::vector<float>& window,
                   int overlap, int average, bool decibels, bool peak_hold);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_carried = 0; }

private:
    size_t d_size;
    size_t d_hop;
    size_t d_average;
    size_t d_lanes; //!< The bins that a work-item averages
    opencl::buffer d_window;
    fft_plan d_plan;
    fft_pass d_pass;
    opencl::kernel d_reduce;
    opencl::buffer d_powers;
    std::array<opencl::buffer, 2> d_carry; //!< A launch reads the first and writes the second
    size_t d_carried = 0;                  //!< Frames in the unfinished spectrum
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/detector.h"
#include "detection/lane.h"

namespace gr::cldsp::detection {

//! Tunes and decimates. A signal within 55% of the new rate stays flat, and aliases are 70 dB down.
class cutter
{
public:
    static constexpr size_t most_decimation = 8192;

    cutter(const std::shared_ptr<opencl::context>& where, const sample_layout& layout);

    std::vector<std::complex<float>> run(sample_reader& from, const cut& wanted);

private:
    opencl::kernel kernel_named(const std::string& name) const;

    lane d_lane;
    opencl::kernel d_design;
    opencl::kernel d_mix;
    opencl::kernel d_decimate;
    opencl::buffer d_taps;
    opencl::buffer d_mixed;
    opencl::buffer d_outputs;
};

} // namespace gr::cldsp::detection

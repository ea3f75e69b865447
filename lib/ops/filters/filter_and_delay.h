// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/fir.h"

namespace gr::cldsp::ops {

//! The real part is the first input, as late as the middle tap. The imaginary part is the last
//! input, filtered.
class filter_and_delay : public op
{
public:
    filter_and_delay(const opencl::queue& owner, const std::vector<float>& taps);

    void connect(size_t inputs, size_t outputs) override;
    void reserve(amount capacity) override;
    void run(const job& work) override;

private:
    const opencl::queue& d_queue;
    fir d_filter;
    opencl::kernel d_join;
    opencl::buffer d_filtered;
};

} // namespace gr::cldsp::ops

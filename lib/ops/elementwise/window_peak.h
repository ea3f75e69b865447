// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

namespace gr::cldsp::ops {

//! Scales each sample so that the largest of the `length` from it on would have the `reference`.
class window_peak : public op
{
public:
    window_peak(const opencl::queue& owner, int64_t length, float reference);

    void reserve(amount capacity) override;
    void run(const job& work) override;

private:
    const opencl::queue& d_queue;
    const size_t d_length;
    const size_t d_chunk;
    const float d_reference;
    opencl::kernel d_find;
    opencl::kernel d_divide;
    opencl::buffer d_peaks;
};

} // namespace gr::cldsp::ops

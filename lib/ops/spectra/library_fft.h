// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/buffer.h"

#include <memory>

namespace gr::cldsp::ops {

//! VkFFT's forward transform, of any length, in place on a fixed batch in a buffer of its own.
class library_fft
{
public:
    library_fft(const opencl::queue& owner, size_t size, size_t batch);
    library_fft(const library_fft&) = delete;
    library_fft& operator=(const library_fft&) = delete;
    ~library_fft();

    size_t batch() const { return d_batch; }
    const opencl::buffer& data() const { return d_data; }

    //! Enqueues the transform of the whole batch.
    void run();

private:
    struct plan;

    size_t d_batch;
    opencl::buffer d_data;
    std::unique_ptr<plan> d_plan;
};

} // namespace gr::cldsp::ops

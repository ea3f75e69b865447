// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/buffer.h"

#include <deque>

namespace gr::cldsp::opencl {

//! Page-locked host memory for small reads and writes, which from other memory would wait.
class scratch
{
public:
    explicit scratch(const queue& owner) : d_queue(owner) {}

    //! The memory stays until reset().
    char* take(size_t bytes)
    {
        if (d_chunks.empty() || bytes > d_chunks.back().size() - d_used) {
            const size_t size = 2 * (bytes + (d_chunks.empty() ? 4096 : d_chunks.back().size()));
            d_chunks.emplace_back(d_queue, buffer(d_queue, size, placement::host),
                                  CL_MAP_READ | CL_MAP_WRITE);
            d_used = 0;
        }
        return d_chunks.back().data() + std::exchange(d_used, d_used + bytes);
    }

    //! No command may still be using what has been taken.
    void reset()
    {
        while (d_chunks.size() > 1) {
            d_chunks.pop_front();
        }
        d_used = 0;
    }

private:
    const queue& d_queue;
    std::deque<mapped_buffer> d_chunks;
    size_t d_used = 0; //!< Of the last
};

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/queue.h"

// Between lock() and unlock() a flowgraph's pipelines end, and nearly the same ones are made again.
// The buffers of the first wait here for the second.

namespace gr::cldsp::opencl {

//! Buffers are kept only while one of these lives, and the last one frees those that nobody took.
class intermission
{
public:
    intermission();
    intermission(const intermission&) = delete;
    intermission& operator=(const intermission&) = delete;
    ~intermission();
};

//! While one lives, the buffers that end on its thread become spares, if there is an intermission.
//! No queue but its own may still be using such a buffer.
class sparing
{
public:
    sparing();
    sparing(const sparing&) = delete;
    sparing& operator=(const sparing&) = delete;
    ~sparing();

    //! Whether there was an intermission when it was made.
    explicit operator bool() const;
};

//! `owner` is done with `memory`, once its commands have ended.
void offer_spare(const queue& owner, const cl::Buffer& memory) noexcept;

//! A spare of just that kind, or a null handle.
cl::Buffer take_spare(const context& where, size_t bytes, cl_mem_flags flags);

//! For when memory is short.
void drop_spares();

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/api.h"

#include <array>
#include <mutex>
#include <set>

namespace gr::cldsp::opencl {

//! The widest launch that one kernel object has made with its present group size.
class widest_launch
{
public:
    //! Notes a launch. True if it is wider than that, or has another group size.
    bool passed_by(cl_uint dimensions, const size_t* global, const size_t* local);

    const std::array<size_t, 3>& group() const { return d_local; }

private:
    std::array<size_t, 3> d_local{};
    size_t d_width = 0;
};

/*!
 * PoCL 3.1 counts the users of a kernel's code across all contexts. It starts a new count at each
 * launch that is wider than any before, and aborts when older launches end on the new count. So
 * such a launch must run alone: it holds the gate, which every launch passes, and empties all
 * queues.
 */
class launch_gate
{
public:
    //! The one gate of the process.
    static launch_gate& instance();

    void add(cl_command_queue queue);
    void remove(cl_command_queue queue);

    //! Nothing else is launched while the result lives. If `alone`, nothing is running either.
    std::unique_lock<std::mutex> hold(bool alone);

private:
    std::mutex d_mutex;
    std::set<cl_command_queue> d_queues;
};

} // namespace gr::cldsp::opencl

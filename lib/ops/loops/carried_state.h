// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <cmath>

namespace gr::cldsp::ops {

/*!
 * Floats that one launch leaves on the device for the next. Four of them can be replaced, by way of
 * that launch's arguments, so a setter needs no device and cannot fail halfway.
 */
class carried_state
{
public:
    //! All are zero but the four from `settable` on, which are `first`.
    carried_state(const opencl::queue& owner, size_t floats, size_t settable, cl_float4 first)
        : d_queue(owner),
          d_settable(settable),
          d_given(first),
          d_buffers{ opencl::buffer(owner, floats * sizeof(float)),
                     opencl::buffer(owner, floats * sizeof(float)) }
    {
    }

    //! One of those four. It may wait.
    float read(size_t index) const
    {
        float value = d_given.s[index];
        if (std::isnan(value)) {
            d_buffers[0].load(&value, sizeof(value), (d_settable + index) * sizeof(value));
        }
        return value;
    }

    void set(size_t index, float value) { d_given.s[index] = value; }

    // A launch's arguments. The given values are NaN where the state stands.
    opencl::argument before() const { return { d_buffers[0], d_buffers[0].size() }; }
    opencl::argument after() const { return { d_buffers[1], d_buffers[1].size() }; }
    cl_float4 given() const { return d_given; }

    const opencl::buffer& after_run() const { return d_buffers[1]; }

    void advance()
    {
        std::swap(d_buffers[0], d_buffers[1]);
        d_given = { { NAN, NAN, NAN, NAN } };
    }

    //! Enqueues a copy of another's first `floats`.
    void continue_from(const carried_state& other, size_t floats)
    {
        d_queue.copy(other.d_buffers[0], 0, d_buffers[0], 0, floats * sizeof(float));
        d_given = other.d_given;
    }

private:
    const opencl::queue& d_queue;
    const size_t d_settable;
    cl_float4 d_given;
    std::array<opencl::buffer, 2> d_buffers;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"
#include "ops/numbers.h"

#include <cmath>

namespace gr::cldsp::ops {

/*!
 * Floats that one launch leaves on the device for the next. Four of them can be replaced, by way of
 * that launch's arguments, so a setter needs no device and cannot fail halfway.
 *
 * The state before a launch and that after it take turns with two places in one buffer. With two
 * buffers, a channel that had once sat out a round could never again be batched with the others.
 */
class carried_state
{
public:
    //! The buffer begins with so many floats for what a launch has to tell the host.
    static constexpr size_t header = 4;

    //! All are zero but the four from `settable` on, which are `first`.
    carried_state(const opencl::queue& owner, size_t floats, size_t settable, cl_float4 first)
        : d_queue(owner),
          d_settable(settable),
          d_first(first),
          d_given(first),
          d_places{ { header, opencl::to_uint(header + divide_up(floats, header) * header) } },
          d_memory(owner, (d_places.s[1] + floats) * sizeof(float))
    {
    }

    //! One of those four. It may wait.
    float read(size_t index) const
    {
        float value = d_given.s[index];
        if (std::isnan(value)) {
            d_memory.load(&value, sizeof(value),
                          (d_places.s[0] + d_settable + index) * sizeof(value));
        }
        return value;
    }

    void set(size_t index, float value) { d_first.s[index] = d_given.s[index] = value; }

    //! Goes back to zeros, and to the four as they were last set.
    void forget()
    {
        d_queue.zero(d_memory, 0, d_memory.size());
        d_given = d_first;
    }

    // A launch's arguments. The places are those before and after it, in floats. The given values
    // are NaN where the state stands.
    const opencl::buffer& memory() const { return d_memory; }
    cl_uint2 places() const { return d_places; }
    cl_float4 given() const { return d_given; }

    void advance()
    {
        std::swap(d_places.s[0], d_places.s[1]);
        d_given = { { NAN, NAN, NAN, NAN } };
    }

    //! Enqueues a copy of another's first `floats`.
    void continue_from(const carried_state& other, size_t floats)
    {
        d_queue.copy(other.d_memory, other.d_places.s[0] * sizeof(float), d_memory,
                     d_places.s[0] * sizeof(float), floats * sizeof(float));
        d_first = other.d_first;
        d_given = other.d_given;
    }

private:
    const opencl::queue& d_queue;
    const size_t d_settable;
    cl_float4 d_first;
    cl_float4 d_given;
    cl_uint2 d_places;
    opencl::buffer d_memory;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <vector>

namespace gr::cldsp::ops {

//! How a group of ports lies in a buffer that has room for so many items of each.
struct port_layout {
    port_layout(const port_group& group, size_t items);

    strided_view in(const opencl::buffer& memory) const
    {
        return { &memory, item_size, count, pitch };
    }

    size_t item_size;
    size_t count;
    size_t pitch;
    size_t bytes;
};

//! Room on the device for `items` of each port, with a buffer for each group of ports.
class port_buffers
{
public:
    port_buffers(const opencl::queue& owner, const std::vector<port_group>& groups, size_t items);
    port_buffers(const port_buffers&) = delete;
    port_buffers& operator=(const port_buffers&) = delete;

    const std::vector<strided_view>& groups() const { return d_groups; }

private:
    std::vector<opencl::buffer> d_buffers;
    std::vector<strided_view> d_groups;
};

//! Buffers for a launch of an op by itself, whose inputs and history are zeros at first.
class job_buffers
{
public:
    job_buffers(const opencl::queue& owner, const stream_shape& shape, amount capacity)
        : d_inputs(owner, shape.inputs, shape.history + capacity.inputs + shape.padding),
          d_outputs(owner, shape.outputs, capacity.outputs + shape.padding)
    {
    }

    job of(amount size) const { return { d_inputs.groups(), d_outputs.groups(), size }; }

private:
    port_buffers d_inputs;
    port_buffers d_outputs;
};

size_t port_count(const std::vector<port_group>& groups);

//! Of one port, counted through all groups.
size_t item_size_of(const std::vector<port_group>& groups, size_t port);

//! One port by itself, counted through all groups. It is for copies, and not for kernels.
strided_view port_of(const std::vector<strided_view>& groups, size_t port);

} // namespace gr::cldsp::ops

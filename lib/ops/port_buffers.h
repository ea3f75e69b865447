// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <vector>

namespace gr::cldsp::ops {

//! Room on the device for `items` of each port, with a buffer for each group of ports.
class port_buffers
{
public:
    port_buffers(const opencl::queue& owner, const std::vector<port_group>& groups, size_t items,
                 opencl::placement where);
    port_buffers(const port_buffers&) = delete;
    port_buffers& operator=(const port_buffers&) = delete;

    const std::vector<lanes>& groups() const { return d_groups; }

private:
    std::vector<opencl::buffer> d_buffers;
    std::vector<lanes> d_groups;
};

//! One port by itself, counted through all groups. It is for copies, and not for kernels.
lanes port_of(const std::vector<lanes>& groups, size_t port);

} // namespace gr::cldsp::ops

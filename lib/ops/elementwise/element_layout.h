// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

namespace gr::cldsp::ops {

//! How the work-items of a kernel that uses kernels/elementwise/elements.cl share the elements.
class element_layout
{
public:
    explicit element_layout(const opencl::context& where)
        : d_run(where.style() == opencl::kernel_style::cpu ? 4096 : 0),
          d_group(d_run > 0 ? 1 : std::min<size_t>(where.device().max_group, 256))
    {
    }

    opencl::defines defines() const { return opencl::defines().set("ELEMENT_RUN", d_run); }

    void launch(opencl::kernel& which, size_t elements,
                const std::vector<opencl::argument>& arguments) const
    {
        const size_t size = std::min(d_group, which.max_group());
        which.launch_groups(divide_up(elements, std::max(d_run, size)), size, 1, arguments);
    }

private:
    size_t d_run;
    size_t d_group;
};

} // namespace gr::cldsp::ops

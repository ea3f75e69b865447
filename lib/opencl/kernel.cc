// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/kernel.h"

#include "opencl/status.h"

#include <algorithm>
#include <limits>

namespace gr::cldsp::opencl {

namespace {

std::string options_for(const device& target)
{
    if (target.least_sub_group > 0) {
        return " -DCLDSP_LEAST_SUB_GROUP=" + std::to_string(target.least_sub_group);
    }
    // PoCL warns of each vector wider than the processor's, and prints their count.
    return target.type == device_type::cpu ? " -w" : "";
}

} // namespace

cl_uint to_uint(size_t value)
{
    if (value > std::numeric_limits<cl_uint>::max()) {
        throw device_error("a launch would index " + std::to_string(value) +
                           " values, but kernels count in 32 bits. Use a smaller max_batch.");
    }
    return static_cast<cl_uint>(value);
}

defines& defines::set(const std::string& name, const std::string& text)
{
    d_options += " -D" + name + "=" + text;
    return *this;
}

defines& defines::set(const std::string& name, size_t number)
{
    return set(name, std::to_string(number));
}

defines& defines::flush_to_zero()
{
    d_options += " -cl-denorms-are-zero";
    return *this;
}

kernel::kernel(const queue& owner, const cl::Program& program, const std::string& name)
    : d_queue(&owner)
{
    const device& target = owner.device();
    cl_int status = CL_SUCCESS;
    d_handle = cl::Kernel(program, name.c_str(), &status);
    owner.check_handle(d_handle(), status, "clCreateKernel of " + name);
    check(clGetKernelWorkGroupInfo(d_handle(), target.id, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof(d_max_group), &d_max_group, nullptr),
          "clGetKernelWorkGroupInfo", target.name);
    d_max_group = std::clamp<size_t>(d_max_group, 1, target.max_group);
}

kernel::kernel(const queue& owner, const std::string& source, const defines& shape,
               const std::string& name)
    : kernel(owner, owner.program(source, shape.options() + options_for(owner.device())), name)
{
}

size_t kernel::default_group() const { return std::min<size_t>(d_max_group, 256); }

void kernel::launch(size_t items, const std::vector<argument>& arguments)
{
    // Always the same group size: PoCL compiles the kernel again for each new one.
    const size_t group = default_group();
    launch_groups((items + group - 1) / group, group, 1, arguments);
}

void kernel::launch_groups(size_t groups, size_t group_size, size_t rows,
                           const std::vector<argument>& arguments)
{
    if (groups == 0 || rows == 0) {
        return;
    }
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const argument& each = arguments[i];
        if (each.d_buffer != nullptr) {
            d_queue->check_range(*each.d_buffer, 0, each.d_size, "a kernel's access");
        }
        d_queue->check(
            each.d_buffer != nullptr
                ? clSetKernelArg(d_handle(), i, sizeof(cl_mem), &each.d_buffer->handle()())
                : clSetKernelArg(d_handle(), i, each.d_size, each.d_value.data()),
            "clSetKernelArg");
    }
    const std::array<size_t, 2> global{ groups * group_size, rows };
    const std::array<size_t, 2> local{ group_size, 1 };
    d_queue->launch(d_handle(), d_widest, rows > 1 ? 2 : 1, global.data(), local.data());
}

} // namespace gr::cldsp::opencl

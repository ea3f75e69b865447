// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/kernel.h"

#include "opencl/batcher.h"
#include "opencl/status.h"

#include <algorithm>
#include <limits>

namespace gr::cldsp::opencl {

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

std::string defines::options_on(const device& target) const
{
    const std::string options = d_options + (target.has_fma ? "" : " -DCLDSP_NO_FMA") +
                                (target.rusticl_driver() ? " -DCLDSP_MESA" : "");
    if (target.least_sub_group > 0) {
        return options + " -DCLDSP_LEAST_SUB_GROUP=" + std::to_string(target.least_sub_group);
    }
    // PoCL warns of each vector wider than the processor's, and prints their count.
    return options + (target.type == device_type::cpu ? " -w" : "");
}

kernel::kernel(const queue& owner, const cl::Program& program, const std::string& name)
    : d_queue(&owner), d_program(program()), d_name(name)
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
    : kernel(owner, owner.program(source, shape.options_on(owner.device())), name)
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
    if (kernel* const other = std::exchange(d_diversion, nullptr)) {
        std::vector<argument> all = std::move(d_leading);
        all.insert(all.end(), arguments.begin(), arguments.end());
        other->launch_groups(groups, group_size, rows, all);
        return;
    }
    if (groups == 0 || rows == 0) {
        if (batcher* const recorder = d_queue->recorder()) {
            recorder->expect(*this, group_size, arguments);
        }
        return;
    }
    for (const argument& each : arguments) {
        if (each.is_buffer()) {
            d_queue->check_range(each.memory(), 0, each.size(), "a kernel's access");
        }
    }
    if (batcher* const recorder = d_queue->recorder()) {
        recorder->note(*this, groups, group_size, rows, arguments);
        return;
    }
    for (const argument& each : arguments) {
        if (each.memory() != nullptr) {
            each.memory()->leave_slab(*d_queue);
        }
    }
    enqueue({ groups, rows, 1 }, group_size, arguments);
}

void kernel::divert(kernel* other, std::vector<argument> leading)
{
    d_diversion = other;
    d_leading = std::move(leading);
}

void kernel::enqueue(std::array<size_t, 3> groups, size_t group_size,
                     const std::vector<argument>& arguments)
{
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const argument& each = arguments[i];
        cl_mem memory = each.memory() != nullptr ? each.memory()->handle()() : nullptr;
        d_queue->check(each.is_buffer() ? clSetKernelArg(d_handle(), i, sizeof(cl_mem), &memory)
                                        : clSetKernelArg(d_handle(), i, each.size(), each.value()),
                       "clSetKernelArg");
    }
    const std::array<size_t, 3> global{ groups[0] * group_size, groups[1], groups[2] };
    const std::array<size_t, 3> local{ group_size, 1, 1 };
    const cl_uint dimensions = groups[2] > 1 ? 3 : groups[1] > 1 ? 2 : 1;
    d_queue->launch(d_handle(), d_widest, dimensions, global.data(), local.data());
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/reflection.h"

#include <sstream>

namespace gr::cldsp::opencl {

namespace {

template <class T>
T describe(const queue& owner, const kernel& target, cl_uint index, cl_kernel_arg_info what)
{
    T value{};
    owner.check(target.handle().getArgInfo(index, what, &value), "clGetKernelArgInfo");
    return value;
}

//! Old headers keep the terminating zero.
std::string before(const std::string& text, char end = '\0')
{
    const std::string start = text.substr(0, text.find_first_of(std::string{ end, '\0' }));
    return start.substr(0, start.find_last_not_of(' ') + 1);
}

parameter::space_type space_of(cl_kernel_arg_address_qualifier qualifier)
{
    switch (qualifier) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return parameter::global;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return parameter::constant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return parameter::local;
    default:
        return parameter::value;
    }
}

} // namespace

std::vector<std::string> kernel_names(const queue& owner, const cl::Program& program)
{
    size_t count = 0;
    owner.check(program.getInfo(CL_PROGRAM_NUM_KERNELS, &count), "clGetProgramInfo");
    std::string joined;
    if (count > 0) {
        owner.check(program.getInfo(CL_PROGRAM_KERNEL_NAMES, &joined), "clGetProgramInfo");
    }
    std::vector<std::string> names;
    std::istringstream list(before(joined));
    for (std::string name; std::getline(list, name, ';');) {
        names.push_back(name);
    }
    return names;
}

std::vector<parameter> parameters_of(const queue& owner, const kernel& target)
{
    cl_uint count = 0;
    owner.check(target.handle().getInfo(CL_KERNEL_NUM_ARGS, &count), "clGetKernelInfo");
    std::vector<parameter> found;
    for (cl_uint i = 0; i < count; ++i) {
        found.push_back(
            { before(describe<std::string>(owner, target, i, CL_KERNEL_ARG_NAME)),
              before(describe<std::string>(owner, target, i, CL_KERNEL_ARG_TYPE_NAME), '*'),
              space_of(describe<cl_uint>(owner, target, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER)),
              (describe<cl_kernel_arg_type_qualifier>(owner, target, i,
                                                      CL_KERNEL_ARG_TYPE_QUALIFIER) &
               CL_KERNEL_ARG_TYPE_CONST) != 0 });
    }
    return found;
}

std::array<size_t, 3> required_group(const queue& owner, const kernel& target)
{
    std::array<size_t, 3> sizes{};
    owner.check(clGetKernelWorkGroupInfo(target.handle()(), owner.device().id,
                                         CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(sizes),
                                         sizes.data(), nullptr),
                "clGetKernelWorkGroupInfo");
    return sizes;
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/context.h"

#include "opencl/precompile.h"
#include "opencl/status.h"

#include <algorithm>
#include <atomic>

namespace gr::cldsp::opencl {

context::context(const opencl::device& target, std::optional<kernel_style> style, bool shared)
    : d_device(target),
      d_style(style.value_or(target.type == device_type::cpu && !target.emulated_gpu()
                                 ? kernel_style::cpu
                                 : kernel_style::gpu)),
      d_shared(shared)
{
    cl_int status = CL_SUCCESS;
    d_handle = cl::Context(clCreateContext(nullptr, 1, &d_device.id, nullptr, nullptr, &status));
    check_handle(d_handle(), status, "clCreateContext", d_device.name);
}

cl::Program context::program(const std::string& source, const std::string& options, bool aside)
{
    if (std::optional<cl::Program> found = find_program(source, options)) {
        return *found;
    }
    std::unique_lock lock(d_programs_mutex);
    std::mutex& same_program = d_building[{ options, source }];
    lock.unlock();
    const std::lock_guard only_builder(same_program);
    if (std::optional<cl::Program> found = find_program(source, options)) {
        return *found;
    }

    // Drivers embed compilers that were not all written for several threads. So while one thread
    // compiles for long, the others have second processes fill the driver's cache.
    static auto& compiler_mutex = *new std::timed_mutex;
    static std::atomic<size_t> builds{ 0 };
    std::unique_lock compiling(compiler_mutex, std::defer_lock);
    const auto gets_turn_soon = [&] { // Others may only be taking programs from the cache.
        for (size_t seen = builds;; seen = builds) {
            if (compiling.try_lock_until(std::chrono::system_clock::now() + cached_within) ||
                seen == builds) {
                return compiling.owns_lock();
            }
        }
    };
    if ((d_device.runs_on_pocl() || d_device.nvidia_driver()) && (aside || !gets_turn_soon())) {
        opencl::precompile(d_device, source, options, {});
    }
    if (!compiling) {
        compiling.lock();
    }
    const cl::Program built = build(source, options);
    ++builds;
    lock.lock();
    return d_programs.emplace(std::pair(options, source), built).first->second;
}

std::optional<cl::Program> context::find_program(const std::string& source,
                                                 const std::string& options)
{
    const std::lock_guard lock(d_programs_mutex);
    const auto found = d_programs.find({ options, source });
    return found != d_programs.end() ? std::optional(found->second) : std::nullopt;
}

size_t context::programs_built()
{
    const std::lock_guard lock(d_programs_mutex);
    return d_programs.size();
}

const std::pair<std::string, std::string>& context::text_of(cl_program built)
{
    const std::lock_guard lock(d_programs_mutex);
    const auto found = std::find_if(d_programs.begin(), d_programs.end(),
                                    [&](const auto& each) { return each.second() == built; });
    if (found == d_programs.end()) {
        throw std::logic_error("the program is not one of this context's");
    }
    return found->first;
}

void context::precompile(cl_program built, const std::array<size_t, 3>& group)
{
    const auto& [options, source] = text_of(built);
    std::unique_lock lock(d_programs_mutex);
    if (d_precompiled.emplace(built, group).second) {
        lock.unlock();
        opencl::precompile(d_device, source, options, group);
    }
}

cl::Program context::build(const std::string& source, const std::string& options) const
{
    cl_int status = CL_SUCCESS;
    cl::Program program(d_handle, source, false, &status);
    check_handle(program(), status, "clCreateProgramWithSource", d_device.name);

    status = clBuildProgram(program(), 1, &d_device.id, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
        std::string log;
        if (program.getBuildInfo(cl::Device(d_device.id, true), CL_PROGRAM_BUILD_LOG, &log) !=
            CL_SUCCESS) {
            log = "(the driver gave none)";
        }
        throw build_error("clBuildProgram failed with " + status_name(status) + " on " +
                              d_device.name + ". Build log:\n" + log.substr(0, log.find('\0')),
                          status);
    }
    return program;
}

} // namespace gr::cldsp::opencl

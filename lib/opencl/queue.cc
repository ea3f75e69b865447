// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/queue.h"

#include "opencl/buffer.h"
#include "opencl/status.h"

#include <algorithm>

namespace gr::cldsp::opencl {

queue::line::line(const opencl::context& where, bool many_users)
    : gated(where.device().runs_on_pocl())
{
    // The C++ constructor would call OpenCL 2.0 where the headers declare it.
    cl_int status = CL_SUCCESS;
    handle =
        cl::CommandQueue(clCreateCommandQueue(where.handle()(), where.device().id, 0, &status));
    check_handle(handle(), status, "clCreateCommandQueue", where.device().name);
    if (gated) {
        launch_gate::instance().add(handle());
    }
    if (many_users) {
        commands.emplace(handle(), where.device());
    }
}

queue::line::~line()
{
    if (gated) {
        launch_gate::instance().remove(handle());
    }
}

queue::queue(std::shared_ptr<opencl::context> context, bool shared)
    : d_context(std::move(context)), d_line(std::make_shared<line>(*d_context, shared))
{
}

cl::Program queue::program(const std::string& source, const std::string& options) const
{
    return d_context->program(source, options, d_compiles_aside);
}

void queue::submit(command_list::command next, bool at_once) const
{
    if (!shared()) {
        check(next());
        return;
    }
    d_line->commands->add(std::move(next));
    if (at_once) {
        flush();
    }
}

void queue::write(const buffer& to, size_t offset, const void* from, size_t bytes) const
{
    check_range(to, offset, bytes, "a write");
    submit([=, line = handle()(), memory = to.handle()(), table = &d_context->map_table_mutex()] {
        const std::lock_guard lock(*table);
        return outcome{ clEnqueueWriteBuffer(line, memory, CL_FALSE, offset, bytes, from, 0,
                                             nullptr, nullptr),
                        "clEnqueueWriteBuffer" };
    });
}

void queue::read(const buffer& from, size_t offset, void* to, size_t bytes, cl::Event* done) const
{
    check_range(from, offset, bytes, "a read");
    submit(
        [=, line = handle()(), memory = from.handle()(), table = &d_context->map_table_mutex()] {
            const std::lock_guard lock(*table);
            return outcome{ clEnqueueReadBuffer(line, memory, CL_FALSE, offset, bytes, to, 0,
                                                nullptr, done != nullptr ? &(*done)() : nullptr),
                            "clEnqueueReadBuffer" };
        },
        done != nullptr);
}

void queue::copy(const buffer& from, size_t from_offset, const buffer& to, size_t to_offset,
                 size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    check_range(from, from_offset, bytes, "a copy");
    check_range(to, to_offset, bytes, "a copy");
    submit([=, line = handle()(), source = from.handle()(), target = to.handle()()] {
        return outcome{ clEnqueueCopyBuffer(line, source, target, from_offset, to_offset, bytes, 0,
                                            nullptr, nullptr),
                        "clEnqueueCopyBuffer" };
    });
}

void queue::zero(const buffer& target, size_t offset, size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    check_range(target, offset, bytes, "a fill");
    submit([=, line = handle()(), memory = target.handle()()] {
        // Some drivers fill one pattern at a time, so take the widest that divides the range.
        const cl_uint16 zeros{};
        size_t width = sizeof(zeros);
        while ((offset | bytes) % width != 0) {
            width /= 2;
        }
        return outcome{ clEnqueueFillBuffer(line, memory, &zeros, width, offset, bytes, 0, nullptr,
                                            nullptr),
                        "clEnqueueFillBuffer" };
    });
}

void queue::launch(cl_kernel kernel, widest_launch& widest, cl_uint dimensions,
                   const size_t* global, const size_t* local,
                   command_list::command set_arguments) const
{
    const bool gated = d_line->gated;
    const bool alone = gated && widest.passed_by(dimensions, global, local);
    if (alone && d_compiles_aside) {
        cl_program built = nullptr;
        check(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &built, nullptr),
              "clGetKernelInfo");
        d_context->precompile(built, widest.group());
    }
    std::array<std::array<size_t, 3>, 2> sizes{};
    std::copy_n(global, dimensions, sizes[0].begin());
    std::copy_n(local, dimensions, sizes[1].begin());
    const bool at_once = !set_arguments;
    if (set_arguments) {
        submit(std::move(set_arguments));
    }
    submit(
        [=, line = handle()()] {
            const auto gate =
                gated ? launch_gate::instance().hold(alone) : std::unique_lock<std::mutex>();
            const cl_int status =
                clEnqueueNDRangeKernel(line, kernel, dimensions, nullptr, sizes[0].data(),
                                       sizes[1].data(), 0, nullptr, nullptr);
            return alone && status == CL_SUCCESS ? outcome{ clFinish(line), "clFinish" }
                                                 : outcome{ status, "clEnqueueNDRangeKernel" };
        },
        at_once);
}

void* queue::map(const buffer& target, cl_map_flags access, size_t offset, size_t bytes) const
{
    return map(target, access, { { offset, bytes } }).front();
}

std::vector<void*> queue::map(const buffer& target, cl_map_flags access,
                              const std::vector<part>& parts) const
{
    std::vector<void*> pointers;
    cl::Event done;
    const auto enqueue = [&] {
        std::unique_lock lock(d_context->map_table_mutex(), std::defer_lock);
        if (!std::exchange(target.d_ever_mapped, true)) {
            lock.lock();
        }
        const part& next = parts[pointers.size()];
        outcome result{ CL_SUCCESS, "clEnqueueMapBuffer" };
        pointers.push_back(handle().enqueueMapBuffer(
            target.handle(), CL_FALSE, access, next.offset, next.bytes, nullptr,
            &next == &parts.back() ? &done : nullptr, &result.status));
        return result;
    };
    try {
        for (const part& each : parts) {
            check_range(target, each.offset, each.bytes, "a map");
            submit(enqueue, true);
            check_handle(pointers.back(), CL_SUCCESS, "clEnqueueMapBuffer", device().name);
        }
        wait(done);
    } catch (const device_error&) {
        for (void* const each : pointers) {
            if (each != nullptr) {
                handle().enqueueUnmapMemObject(target.handle(), each);
            }
        }
        drain();
        throw;
    }
    return pointers;
}

void queue::unmap(const buffer& mapped, const std::vector<void*>& pointers) const
{
    submit([=, line = handle()(), memory = mapped.handle()()] {
        outcome result{ CL_SUCCESS, "clEnqueueUnmapMemObject" };
        for (void* const each : pointers) { // One failure must not leave the rest mapped.
            const cl_int status = clEnqueueUnmapMemObject(line, memory, each, 0, nullptr, nullptr);
            result.status = status != CL_SUCCESS ? status : result.status;
        }
        return result;
    });
}

void queue::flush() const
{
    check(shared() ? d_line->commands->issue() : outcome{ handle().flush(), "clFlush" });
}

void queue::wait(const cl::Event& event) const { check(event.wait(), "clWaitForEvents"); }

void queue::finish() const
{
    check(shared() ? d_line->commands->finish() : finish_all(handle()(), device()));
}

void queue::drain() const noexcept
{
    if (shared()) {
        d_line->commands->finish();
    }
    finish_all(handle()(), device());
}

void queue::check(cl_int status, const char* call) const
{
    if (status != CL_SUCCESS) {
        drain();
        opencl::check(status, call, device().name);
    }
}

void queue::check_range(const buffer& target, size_t offset, size_t bytes, const char* use) const
{
    if (offset > target.size() || bytes > target.size() - offset) {
        drain();
        throw device_error(std::string(use) + " of " + std::to_string(bytes) + " bytes at " +
                               std::to_string(offset) + " would pass the end of a buffer of " +
                               std::to_string(target.size()) + " bytes on " + device().name,
                           CL_INVALID_VALUE);
    }
}

} // namespace gr::cldsp::opencl

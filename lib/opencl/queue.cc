// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/queue.h"

#include "opencl/buffer.h"
#include "opencl/status.h"

namespace gr::cldsp::opencl {

queue::line::line(const opencl::context& where, bool many_users)
    : shared(many_users), gated(where.device().pocl_driver())
{
    // The C++ constructor would call OpenCL 2.0 where the headers declare it.
    cl_int status = CL_SUCCESS;
    handle =
        cl::CommandQueue(clCreateCommandQueue(where.handle()(), where.device().id, 0, &status));
    check_handle(handle(), status, "clCreateCommandQueue", where.device().name);
    if (gated) {
        launch_gate::instance().add(handle());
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

void queue::write(const buffer& to, size_t offset, const void* from, size_t bytes) const
{
    check_range(to, offset, bytes, "a write");
    std::shared_lock lock(d_context->map_table_mutex());
    const cl_int status = handle().enqueueWriteBuffer(to.handle(), CL_FALSE, offset, bytes, from);
    lock.unlock();
    check(status, "clEnqueueWriteBuffer");
}

void queue::read(const buffer& from, size_t offset, void* to, size_t bytes, cl::Event* done) const
{
    check_range(from, offset, bytes, "a read");
    std::shared_lock lock(d_context->map_table_mutex());
    const cl_int status =
        handle().enqueueReadBuffer(from.handle(), CL_FALSE, offset, bytes, to, nullptr, done);
    lock.unlock();
    check(status, "clEnqueueReadBuffer");
}

void queue::copy(const buffer& from, size_t from_offset, const buffer& to, size_t to_offset,
                 size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    check_range(from, from_offset, bytes, "a copy");
    check_range(to, to_offset, bytes, "a copy");
    check(handle().enqueueCopyBuffer(from.handle(), to.handle(), from_offset, to_offset, bytes),
          "clEnqueueCopyBuffer");
}

void queue::zero(const buffer& target, size_t offset, size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    check_range(target, offset, bytes, "a fill");
    // Some drivers fill one pattern at a time, so take the widest that divides the range.
    const cl_uint16 zeros{};
    size_t width = sizeof(zeros);
    while ((offset | bytes) % width != 0) {
        width /= 2;
    }
    check(clEnqueueFillBuffer(handle()(), target.handle()(), &zeros, width, offset, bytes, 0,
                              nullptr, nullptr),
          "clEnqueueFillBuffer");
}

void queue::launch(cl_kernel kernel, widest_launch& widest, cl_uint dimensions,
                   const size_t* global, const size_t* local) const
{
    bool alone = false;
    std::unique_lock<std::mutex> gate;
    if (device().pocl_driver()) {
        alone = widest.passed_by(dimensions, global, local);
        if (alone && d_compiles_aside) {
            cl_program program = nullptr;
            check(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr),
                  "clGetKernelInfo");
            d_context->precompile(program, widest.group());
        }
        gate = launch_gate::instance().hold(alone);
    }
    check(clEnqueueNDRangeKernel(handle()(), kernel, dimensions, nullptr, global, local, 0, nullptr,
                                 nullptr),
          "clEnqueueNDRangeKernel");
    if (alone) {
        finish();
    }
}

void* queue::map(const buffer& target, cl_map_flags access, size_t offset, size_t bytes) const
{
    check_range(target, offset, bytes, "a map");
    cl_int status = CL_SUCCESS;
    void* pointer = nullptr;
    cl::Event done;
    {
        std::unique_lock lock(d_context->map_table_mutex(), std::defer_lock);
        if (!std::exchange(target.d_ever_mapped, true)) {
            lock.lock();
        }
        pointer = handle().enqueueMapBuffer(target.handle(), CL_FALSE, access, offset, bytes,
                                            nullptr, &done, &status);
    }
    check(status, "clEnqueueMapBuffer");
    try {
        wait(done);
    } catch (const device_error&) {
        handle().enqueueUnmapMemObject(target.handle(), pointer);
        drain();
        throw;
    }
    check_handle(pointer, status, "clEnqueueMapBuffer", device().name);
    return pointer;
}

void queue::unmap(const buffer& mapped, void* pointer) const
{
    check(handle().enqueueUnmapMemObject(mapped.handle(), pointer), "clEnqueueUnmapMemObject");
}

void queue::flush() const { check(handle().flush(), "clFlush"); }

void queue::wait(const cl::Event& event) const
{
    std::unique_lock turn(d_line->waiting, std::defer_lock);
    if (d_line->shared) {
        turn.lock();
    }
    check(event.wait(), "clWaitForEvents");
}

void queue::finish() const
{
    if (!d_line->shared) {
        check(handle().finish(), "clFinish");
        return;
    }
    // Some drivers' clFinish would wait for what other threads enqueue meanwhile too.
    cl::Event reached;
    check(clEnqueueMarkerWithWaitList(handle()(), 0, nullptr, &reached()),
          "clEnqueueMarkerWithWaitList");
    wait(reached);
}

void queue::drain() const noexcept { handle().finish(); }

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

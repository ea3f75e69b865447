// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/queue.h"

#include "opencl/batcher.h"
#include "opencl/status.h"

#include <algorithm>

namespace gr::cldsp::opencl {

queue::line::line(const opencl::context& where) : gated(where.device().runs_on_pocl())
{
    // The C++ constructor would call OpenCL 2.0 where the headers declare it.
    cl_int status = CL_SUCCESS;
    handle =
        cl::CommandQueue(clCreateCommandQueue(where.handle()(), where.device().id, 0, &status));
    opencl::check_handle(handle(), status, "clCreateCommandQueue", where.device().name);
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

queue::queue(std::shared_ptr<opencl::context> context)
    : d_context(std::move(context)), d_line(std::make_shared<line>(*d_context))
{
}

const cl::CommandQueue& queue::handle() const
{
    if (d_line->recorder != nullptr) {
        d_line->recorder->flush();
    }
    return d_line->handle;
}

cl::Program queue::program(const std::string& source, const std::string& options) const
{
    if (d_building == build_mode::compile || d_building == build_mode::aside) {
        return d_context->program(source, options, d_building == build_mode::aside);
    }
    const std::optional<cl::Program> found = d_context->find_program(source, options);
    if (!found) {
        throw not_compiled();
    }
    return *found;
}

void queue::write(const buffer& to, size_t offset, const void* from, size_t bytes,
                  cl::Event* done) const
{
    check_range(to.memory().get(), offset, bytes, "a write");
    const cl::CommandQueue& commands = handle();
    const storage& memory = *to.memory();
    std::unique_lock lock(d_context->map_table_mutex());
    const cl_int status = commands.enqueueWriteBuffer(
        memory.handle(), CL_FALSE, memory.offset() + offset, bytes, from, nullptr, done);
    lock.unlock();
    check(status, "clEnqueueWriteBuffer");
}

void queue::read(const buffer& from, size_t offset, void* to, size_t bytes, cl::Event* done,
                 const cl::Event* after) const
{
    check_range(from.memory().get(), offset, bytes, "a read");
    const std::vector<cl::Event> earlier(after, after + (after != nullptr ? 1 : 0));
    const cl::CommandQueue& commands = handle();
    const storage& memory = *from.memory();
    std::unique_lock lock(d_context->map_table_mutex());
    const cl_int status = commands.enqueueReadBuffer(
        memory.handle(), CL_FALSE, memory.offset() + offset, bytes, to, &earlier, done);
    lock.unlock();
    check(status, "clEnqueueReadBuffer");
}

void queue::copy(const buffer& from, size_t from_offset, const buffer& to, size_t to_offset,
                 size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    check_range(from.memory().get(), from_offset, bytes, "a copy");
    check_range(to.memory().get(), to_offset, bytes, "a copy");
    const cl::CommandQueue& commands = handle();
    const storage& source = *from.memory();
    const storage& target = *to.memory();
    check(commands.enqueueCopyBuffer(source.handle(), target.handle(),
                                     source.offset() + from_offset, target.offset() + to_offset,
                                     bytes),
          "clEnqueueCopyBuffer");
}

void queue::fill(const buffer& target, size_t offset, size_t bytes, const void* pattern,
                 size_t width) const
{
    if (bytes == 0) {
        return;
    }
    // Mesa's AMD driver aborts on a pattern of over 16 bytes, unless all its words are equal.
    constexpr size_t piece = 16;
    if (bytes == width && width > piece && device().rusticl_driver()) {
        for (size_t done = 0; done < bytes; done += piece) {
            fill(target, offset + done, piece, static_cast<const char*>(pattern) + done, piece);
        }
        return;
    }
    check_range(target.memory().get(), offset, bytes, "a fill");
    const cl::CommandQueue& commands = handle();
    const storage& memory = *target.memory();
    check(clEnqueueFillBuffer(commands(), memory.handle()(), pattern, width,
                              memory.offset() + offset, bytes, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
}

void queue::zero(const buffer& target, size_t offset, size_t bytes) const
{
    // Some drivers fill one pattern at a time, so take the widest that divides the range.
    const cl_uint16 zeros{};
    size_t width = sizeof(zeros);
    while ((offset | bytes) % width != 0) {
        width /= 2;
    }
    fill(target, offset, bytes, &zeros, width);
}

cl::Event queue::mark() const
{
    cl::Event reached;
    check(clEnqueueMarkerWithWaitList(handle()(), 0, nullptr, &reached()),
          "clEnqueueMarkerWithWaitList");
    check_handle(reached(), CL_SUCCESS, "clEnqueueMarkerWithWaitList");
    flush();
    return reached;
}

void queue::start_after(const cl::Event& event) const
{
    check(clEnqueueBarrierWithWaitList(handle()(), 1, &event(), nullptr),
          "clEnqueueBarrierWithWaitList");
}

void queue::launch(cl_kernel kernel, widest_launch& widest, cl_uint dimensions,
                   const size_t* global, const size_t* local) const
{
    const bool alone = d_line->gated && widest.passed_by(dimensions, global, local);
    if (alone && d_building == build_mode::aside) {
        cl_program built = nullptr;
        check(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &built, nullptr),
              "clGetKernelInfo");
        d_context->precompile(built, widest.group());
    }
    // Oclgrind runs a kernel on the thread that waits for it, and aborts if two threads do so.
    const bool one_at_a_time = device().platform_name == "Oclgrind";
    const auto gate = d_line->gated || one_at_a_time ? launch_gate::instance().hold(alone)
                                                     : std::unique_lock<std::mutex>();
    check(clEnqueueNDRangeKernel(handle()(), kernel, dimensions, nullptr, global, local, 0, nullptr,
                                 nullptr),
          "clEnqueueNDRangeKernel");
    if (alone || one_at_a_time) {
        finish();
    }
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
    const cl::CommandQueue& commands = handle();
    const auto enqueue = [&] {
        std::unique_lock lock(d_context->map_table_mutex(), std::defer_lock);
        if (!std::exchange(target.d_ever_mapped, true)) {
            lock.lock();
        }
        const part& next = parts[pointers.size()];
        cl_int status = CL_SUCCESS;
        pointers.push_back(
            commands.enqueueMapBuffer(target.handle(), CL_FALSE, access, next.offset, next.bytes,
                                      nullptr, &next == &parts.back() ? &done : nullptr, &status));
        return status;
    };
    try {
        for (const part& each : parts) {
            check_range(target.memory().get(), each.offset, each.bytes, "a map");
            check(enqueue(), "clEnqueueMapBuffer");
            check_handle(pointers.back(), CL_SUCCESS, "clEnqueueMapBuffer");
        }
        wait(done);
    } catch (const device_error&) {
        for (void* const each : pointers) {
            if (each != nullptr) {
                commands.enqueueUnmapMemObject(target.handle(), each);
            }
        }
        drain();
        throw;
    }
    return pointers;
}

void queue::unmap(const buffer& mapped, const std::vector<void*>& pointers) const
{
    cl_int failure = CL_SUCCESS;
    for (void* const each : pointers) { // One failure must not leave the rest mapped.
        const cl_int status = handle().enqueueUnmapMemObject(mapped.handle(), each);
        failure = status != CL_SUCCESS ? status : failure;
    }
    check(failure, "clEnqueueUnmapMemObject");
}

void queue::flush() const { check(handle().flush(), "clFlush"); }

void queue::wait(const cl::Event& event) const { check(event.wait(), "clWaitForEvents"); }

std::pair<cl_int, const char*> queue::finish_all() const
{
    // Mesa 22.3's clFinish waits only if a command has come since the last flush.
    const cl_int marked = device().rusticl_driver()
                              ? clEnqueueMarkerWithWaitList(d_line->handle(), 0, nullptr, nullptr)
                              : CL_SUCCESS;
    const cl_int finished = clFinish(d_line->handle());
    return marked != CL_SUCCESS ? std::pair(marked, "clEnqueueMarkerWithWaitList")
                                : std::pair(finished, "clFinish");
}

void queue::finish() const
{
    std::ignore = handle(); // This first enqueues the launches that a batcher holds.
    const auto [status, call] = finish_all();
    check(status, call);
}

void queue::drain() const noexcept { finish_all(); }

void queue::check(cl_int status, const char* call) const
{
    if (status != CL_SUCCESS) {
        drain();
        opencl::check(status, call, device().name);
    }
}

void queue::check_handle(const void* made, cl_int status, const std::string& call) const
{
    if (status != CL_SUCCESS || made == nullptr) {
        drain();
        opencl::check_handle(made, status, call, device().name);
    }
}

void queue::check_range(const storage* target, size_t offset, size_t bytes, const char* use) const
{
    const size_t size = target != nullptr ? target->size() : 0;
    if (offset > size || bytes > size - offset) {
        drain();
        throw device_error(std::string(use) + " of " + std::to_string(bytes) + " bytes at " +
                               std::to_string(offset) + " would pass the end of a buffer of " +
                               std::to_string(size) + " bytes on " + device().name,
                           CL_INVALID_VALUE);
    }
}

} // namespace gr::cldsp::opencl

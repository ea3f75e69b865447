// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/context.h"
#include "opencl/launch_gate.h"

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace gr::cldsp::opencl {

class batcher;
class buffer;
class storage;

//! What is done about a program that the context has not built yet.
enum class build_mode {
    compile,
    aside,   //!< It takes longer to be ready, but does not stop other queues meanwhile.
    cached,  //!< not_compiled is thrown.
    general, //!< Likewise, and ops are to choose kernels that every context has from the start.
};

struct not_compiled : std::exception {
};

/*!
 * An in-order command queue whose commands are checked against the size of their buffers.
 *
 * Every method throws a device_error on failure, after draining the queue, so that unwinding
 * never frees memory that a command still uses. Offsets and sizes are in bytes.
 */
class queue
{
public:
    struct part {
        size_t offset;
        size_t bytes;
    };

    explicit queue(std::shared_ptr<opencl::context> context);

    //! Another object, with its own count of bytes, for the same OpenCL queue.
    queue(const queue& other) : d_context(other.d_context), d_line(other.d_line) {}
    queue& operator=(const queue&) = delete;

    //! Goes over to the OpenCL queue of `other`, in the same context. It waits for nothing.
    void run_on(const queue& other) { d_line = other.d_line; }

    build_mode building() const { return d_building; }
    void set_building(build_mode mode) { d_building = mode; }

    //! Builds `source`, or finds it built. Throws a build_error that holds the log.
    cl::Program program(const std::string& source, const std::string& options) const;

    opencl::context& context() const { return *d_context; }
    const opencl::device& device() const { return d_context->device(); }

    //! Any launches that a batcher holds back are enqueued first.
    const cl::CommandQueue& handle() const;

    //! The batcher that is recording the launches on this OpenCL queue, or null.
    batcher* recorder() const { return d_line->recorder; }
    void record_with(batcher* recorder) const { d_line->recorder = recorder; }

    //! The size of all buffers that were allocated for this queue and are still alive.
    size_t allocated_bytes() const { return d_allocated_bytes; }

    // These return at once. Host memory, but for a pattern, must stay untouched until a later
    // wait() or finish().
    void write(const buffer& to, size_t offset, const void* from, size_t bytes,
               cl::Event* done = nullptr) const;
    void read(const buffer& from, size_t offset, void* to, size_t bytes, cl::Event* done = nullptr,
              const cl::Event* after = nullptr) const;
    void copy(const buffer& from, size_t from_offset, const buffer& to, size_t to_offset,
              size_t bytes) const;
    void fill(const buffer& target, size_t offset, size_t bytes, const void* pattern,
              size_t width) const;
    void zero(const buffer& target, size_t offset, size_t bytes) const;
    void unmap(const buffer& mapped, const std::vector<void*>& pointers) const;
    void flush() const;

    // On NVIDIA's driver these two wait their turn behind every queue's kernels. So a transfer that
    // is to overlap kernels must carry its events itself.

    //! An event for all that has been enqueued so far, which it sends off to the device.
    cl::Event mark() const;

    //! Holds later commands back until `event`, which is another queue's, has passed.
    void start_after(const cl::Event& event) const;

    /*!
     * Enqueues `kernel` with the arguments that it has now. `widest` is its own record. On PoCL
     * this may wait, at the launch_gate.
     */
    void launch(cl_kernel kernel, widest_launch& widest, cl_uint dimensions, const size_t* global,
                const size_t* local) const;

    // These wait for the device.
    void* map(const buffer& target, cl_map_flags access, size_t offset, size_t bytes) const;
    std::vector<void*> map(const buffer& target, cl_map_flags access,
                           const std::vector<part>& parts) const;
    void wait(const cl::Event& event) const;
    void finish() const;

    //! Waits for all commands and ignores errors, for paths that are failing already.
    void drain() const noexcept;

    //! Drains the queue and throws unless `status`, the result of `call`, is success.
    void check(cl_int status, const char* call) const;

    //! Likewise, and also if `call` has made no object.
    void check_handle(const void* made, cl_int status, const std::string& call) const;

    //! Drains the queue and throws unless the range lies inside `target`, which is empty if null.
    void check_range(const storage* target, size_t offset, size_t bytes, const char* use) const;

private:
    friend class buffer;

    struct line {
        explicit line(const opencl::context& where);
        line(const line&) = delete;
        line& operator=(const line&) = delete;
        ~line();

        cl::CommandQueue handle;
        const bool gated;
        batcher* recorder = nullptr;
    };

    //! Waits for all commands. Returns the first status that is not success, and its call.
    std::pair<cl_int, const char*> finish_all() const;

    std::shared_ptr<opencl::context> d_context;
    std::shared_ptr<line> d_line;
    build_mode d_building = build_mode::compile;
    mutable std::atomic<size_t> d_allocated_bytes{ 0 };
};

} // namespace gr::cldsp::opencl

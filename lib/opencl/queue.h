// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/command_list.h"
#include "opencl/context.h"
#include "opencl/launch_gate.h"

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::cldsp::opencl {

class buffer;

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

    /*!
     * A `shared` one is for several threads, each of which has an object of its own. Its commands
     * stay in a command_list until somebody flushes or waits, and so do their errors.
     */
    explicit queue(std::shared_ptr<opencl::context> context, bool shared = false);

    //! Another object, with its own count of bytes, for the same OpenCL queue.
    queue(const queue& other) : d_context(other.d_context), d_line(other.d_line) {}
    queue& operator=(const queue&) = delete;

    //! Goes over to the OpenCL queue of `other`, in the same context. It waits for nothing.
    void run_on(const queue& other) { d_line = other.d_line; }

    //! While on, new kernels take longer to be ready, but do not stop other queues meanwhile.
    void compile_aside(bool on) { d_compiles_aside = on; }

    //! Builds `source`, or finds it built. Throws a build_error that holds the log.
    cl::Program program(const std::string& source, const std::string& options) const;

    bool shared() const { return d_line->commands.has_value(); }

    opencl::context& context() const { return *d_context; }
    const opencl::device& device() const { return d_context->device(); }
    const cl::CommandQueue& handle() const { return d_line->handle; }

    //! The size of all buffers that were allocated for this queue and are still alive.
    size_t allocated_bytes() const { return d_allocated_bytes; }

    // These return at once. Host memory must stay untouched until a later wait() or finish().
    void write(const buffer& to, size_t offset, const void* from, size_t bytes) const;
    void read(const buffer& from, size_t offset, void* to, size_t bytes,
              cl::Event* done = nullptr) const;
    void copy(const buffer& from, size_t from_offset, const buffer& to, size_t to_offset,
              size_t bytes) const;
    void zero(const buffer& target, size_t offset, size_t bytes) const;
    void unmap(const buffer& mapped, const std::vector<void*>& pointers) const;
    void flush() const;

    /*!
     * Enqueues `kernel`, whose own record is `widest`. On PoCL it may wait, at the launch_gate.
     * Without `set_arguments`, it runs with those that it has now.
     */
    void launch(cl_kernel kernel, widest_launch& widest, cl_uint dimensions, const size_t* global,
                const size_t* local, command_list::command set_arguments = {}) const;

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

    //! Drains the queue and throws unless the range lies inside `target`.
    void check_range(const buffer& target, size_t offset, size_t bytes, const char* use) const;

private:
    friend class buffer;

    struct line {
        line(const opencl::context& where, bool many_users);
        line(const line&) = delete;
        line& operator=(const line&) = delete;
        ~line();

        cl::CommandQueue handle;
        const bool gated;
        std::optional<command_list> commands; //!< If it is shared
    };

    //! With `at_once`, the command has been given to the driver when this returns.
    void submit(command_list::command next, bool at_once = false) const;
    void check(outcome result) const { check(result.status, result.call); }

    std::shared_ptr<opencl::context> d_context;
    std::shared_ptr<line> d_line;
    bool d_compiles_aside = false;
    mutable std::atomic<size_t> d_allocated_bytes{ 0 };
};

} // namespace gr::cldsp::opencl

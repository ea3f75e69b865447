// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/queue.h"

namespace gr::cldsp::opencl {

/*!
 * Where a buffer's bytes lie: in an OpenCL buffer of their own, or in a slice of a slab. One launch
 * can reach the slices of many ops through their slab.
 *
 * A slice is only an offset, and no OpenCL sub-buffer: NVIDIA's driver can crash when it releases
 * one of those. OpenCL forbids using a slab from two queues at once, so only kernels' memory is
 * ever sliced.
 */
class storage
{
public:
    storage(const queue& owner, size_t bytes, cl_mem_flags flags, void* memory);

    //! `offset` must be a multiple of the device's `base_alignment`.
    storage(std::shared_ptr<storage> slab, size_t offset, size_t bytes);

    storage(const storage&) = delete;
    storage& operator=(const storage&) = delete;
    ~storage() { release(); }

    size_t size() const { return d_bytes; }

    //! The slab, or this if it is no slice. Commands go to that, at offset().
    const storage& whole() const { return d_slab ? *d_slab : *this; }
    size_t offset() const { return d_offset; }

    //! That of whole().
    const cl::Buffer& handle() const { return whole().d_handle; }

    //! Whether move_to() is allowed. It is not once anybody else knows the handle.
    bool movable() const { return d_movable; }
    void pin() { d_movable = false; }

    //! Enqueues a copy of the bytes to a place in `slab`, and lies there from now on.
    void move_to(const queue& user, std::shared_ptr<storage> slab, size_t offset);

    //! Likewise to an OpenCL buffer of its own, if it is a slice.
    void leave_slab(const queue& user);

private:
    void release() noexcept;

    const std::shared_ptr<opencl::context> d_context;
    const size_t d_bytes;
    std::shared_ptr<storage> d_slab;
    size_t d_offset = 0;
    bool d_movable = false;
    cl::Buffer d_handle; //!< Unless it is a slice
};

} // namespace gr::cldsp::opencl

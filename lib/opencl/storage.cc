// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/storage.h"

#include "opencl/buffer.h"
#include "opencl/spares.h"

namespace gr::cldsp::opencl {

storage::storage(const queue& owner, size_t bytes, cl_mem_flags flags, void* memory)
    : d_context(owner.context().shared_from_this()), d_bytes(bytes), d_movable(memory == nullptr)
{
    if (memory == nullptr && (d_handle = take_spare(*d_context, bytes, flags))() != nullptr) {
        return;
    }
    cl_int status = CL_SUCCESS;
    d_handle = cl::Buffer(d_context->handle(), flags, bytes, memory, &status);
    owner.check_handle(d_handle(), status, "clCreateBuffer of " + std::to_string(bytes) + " bytes");
}

storage::storage(std::shared_ptr<storage> slab, size_t offset, size_t bytes)
    : d_context(slab->d_context), d_bytes(bytes), d_slab(std::move(slab)), d_offset(offset)
{
    d_slab->pin();
}

void storage::move_to(const queue& user, std::shared_ptr<storage> slab, size_t offset)
{
    user.check(user.handle().enqueueCopyBuffer(handle(), slab->d_handle, d_offset, offset, d_bytes),
               "clEnqueueCopyBuffer");
    release();
    slab->pin();
    d_slab = std::move(slab);
    d_offset = offset;
}

void storage::leave_slab(const queue& user)
{
    if (d_slab) {
        const buffer own(user, d_bytes);
        move_to(user, own.memory(), 0);
        std::swap(d_handle(), d_slab->d_handle());
        d_slab.reset();
    }
}

void storage::release() noexcept
{
    if (d_handle() != nullptr) {
        const std::lock_guard lock(d_context->map_table_mutex());
        clReleaseMemObject(std::exchange(d_handle(), nullptr));
    }
}

} // namespace gr::cldsp::opencl

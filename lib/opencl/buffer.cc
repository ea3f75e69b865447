// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/buffer.h"

#include "opencl/spares.h"
#include "opencl/status.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace gr::cldsp::opencl {

namespace {

cl_mem_flags flags_for(const device& target, placement where)
{
    // PoCL allocates host memory at once, and says if it cannot. Other memory it allocates at the
    // first use, and aborts if it cannot. On a CPU the two are the same.
    const bool host =
        where == placement::host || (target.pocl_driver() && target.type == device_type::cpu);
    return CL_MEM_READ_WRITE | (host ? CL_MEM_ALLOC_HOST_PTR : 0);
}

} // namespace

buffer::buffer(const queue& owner, size_t bytes, cl_mem_flags flags, void* memory) : d_queue(&owner)
{
    const device& target = owner.device();
    if (bytes == 0 || bytes > size_limit(target)) {
        owner.drain();
        throw device_error("a buffer of " + std::to_string(bytes) + " bytes is needed, but " +
                               target.name + " allows 1 to " + std::to_string(size_limit(target)) +
                               ". Use a smaller size or max_batch, or another device.",
                           CL_INVALID_BUFFER_SIZE);
    }
    d_memory = std::make_shared<storage>(owner, bytes, flags, memory);
}

buffer::buffer(const queue& owner, size_t bytes, placement where)
    : buffer(owner, bytes, flags_for(owner.device(), where), nullptr)
{
    if (where == placement::host) {
        d_memory->pin();
    }
    d_allocated = true;
    owner.d_allocated_bytes += bytes;
    validate();
}

buffer buffer::over(const queue& owner, void* memory, size_t bytes)
{
    return { owner, bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory };
}

buffer buffer::slice(size_t offset, size_t bytes) const
{
    d_queue->check_range(d_memory.get(), offset, bytes, "a slice");
    buffer part;
    part.d_queue = d_queue;
    part.d_memory = std::make_shared<storage>(d_memory, offset, bytes);
    return part;
}

const cl::Buffer& buffer::handle() const
{
    d_memory->leave_slab(*d_queue);
    d_memory->pin();
    return d_memory->handle();
}

buffer::buffer(buffer&& other) noexcept { swap(other); }

buffer& buffer::operator=(buffer&& other) noexcept
{
    buffer(std::move(other)).swap(*this);
    return *this;
}

buffer::~buffer()
{
    if (d_allocated) {
        d_queue->d_allocated_bytes -= size();
        if (d_memory.use_count() == 1 && &d_memory->whole() == d_memory.get()) {
            offer_spare(*d_queue, d_memory->handle());
        }
    }
}

void buffer::swap(buffer& other) noexcept
{
    std::swap(d_queue, other.d_queue);
    std::swap(d_memory, other.d_memory);
    std::swap(d_allocated, other.d_allocated);
    std::swap(d_ever_mapped, other.d_ever_mapped);
}

size_t buffer::size_limit(const device& target)
{
    return std::min<uint64_t>(target.max_allocation, std::numeric_limits<uint32_t>::max());
}

void buffer::store(const void* from, size_t bytes, size_t offset) const
{
    d_queue->write(*this, offset, from, bytes);
    d_queue->finish();
}

void buffer::load(void* to, size_t bytes, size_t offset) const
{
    cl::Event done;
    d_queue->read(*this, offset, to, bytes, &done);
    d_queue->wait(done);
}

void buffer::validate() const
{
    std::vector<uint8_t> pattern(std::min<size_t>(size(), 64));
    std::iota(pattern.begin(), pattern.end(), 0x5A);
    std::vector<uint8_t> echo(pattern.size());
    const size_t last = size() - pattern.size();

    // Drivers allocate on first use, so this fill is where a lack of memory shows.
    d_queue->zero(*this, 0, size());
    d_queue->write(*this, last, pattern.data(), pattern.size());
    load(echo.data(), echo.size(), last);
    if (echo != pattern) {
        throw device_error("a new buffer of " + std::to_string(size()) +
                           " bytes did not read back what was written to it on " +
                           d_queue->device().name);
    }
    d_queue->zero(*this, last, pattern.size());
    d_queue->finish();
}

mapped_buffer::mapped_buffer(const queue& owner, buffer memory, cl_map_flags access)
    : d_queue(owner),
      d_buffer(std::move(memory)),
      d_data(static_cast<char*>(owner.map(d_buffer, access, 0, d_buffer.size())))
{
}

mapped_buffer::~mapped_buffer()
{
    // If the device is gone there is nothing more to do than to release the buffer.
    d_queue.handle().enqueueUnmapMemObject(d_buffer.handle(), d_data);
    d_queue.drain();
}

} // namespace gr::cldsp::opencl

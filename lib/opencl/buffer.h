// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/storage.h"

#include <vector>

namespace gr::cldsp::opencl {

//! Where a buffer's memory should be.
enum class placement {
    device, //!< Wherever kernels reach it fastest
    host,   //!< In host memory that the driver allocates: pinned, or shared with the device
};

//! Device memory that has been shown to exist and to work. It must not outlive its queue.
class buffer
{
public:
    buffer() = default;

    //! Allocates, touches and tests `bytes` of memory, and leaves them zero.
    buffer(const queue& owner, size_t bytes, placement where = placement::device);

    //! A buffer that holds `values`.
    template <class T>
    buffer(const queue& owner, const std::vector<T>& values)
        : buffer(owner, values.size() * sizeof(T))
    {
        store(values.data(), values.size() * sizeof(T));
    }

    //! A buffer over the caller's memory, which stays as it is. Only for page-locking, and for a
    //! device that works on the host's memory in place.
    static buffer over(const queue& owner, void* memory, size_t bytes);

    //! A part of this buffer, from a multiple of the device's `base_alignment` on. Kernels can
    //! take it only while a batcher records.
    buffer slice(size_t offset, size_t bytes) const;

    buffer(buffer&& other) noexcept;
    buffer& operator=(buffer&& other) noexcept;
    buffer(const buffer&) = delete;
    buffer& operator=(const buffer&) = delete;
    ~buffer();

    //! The most that one buffer may hold on `target`. Kernels index with 32 bits.
    static size_t size_limit(const device& target);

    size_t size() const { return d_memory ? d_memory->size() : 0; }
    const std::shared_ptr<storage>& memory() const { return d_memory; }

    //! For others' code. The buffer then never moves into a slab.
    const cl::Buffer& handle() const;

    // Blocking copies for set-up. The host memory must be the caller's alone, never a stream ring.
    void store(const void* from, size_t bytes, size_t offset = 0) const;
    void load(void* to, size_t bytes, size_t offset = 0) const;

private:
    friend class queue;

    buffer(const queue& owner, size_t bytes, cl_mem_flags flags, void* memory);
    void validate() const;
    void swap(buffer& other) noexcept;

    const queue* d_queue = nullptr;
    std::shared_ptr<storage> d_memory;
    bool d_allocated = false; //!< As against lying over other memory
    mutable bool d_ever_mapped = false;
};

//! A buffer that stays mapped for as long as this object lives.
class mapped_buffer
{
public:
    mapped_buffer(const queue& owner, buffer memory, cl_map_flags access);
    mapped_buffer(const mapped_buffer&) = delete;
    mapped_buffer& operator=(const mapped_buffer&) = delete;
    ~mapped_buffer();

    char* data() const { return d_data; }
    size_t size() const { return d_buffer.size(); }

private:
    const queue& d_queue;
    buffer d_buffer;
    char* d_data;
};

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/buffer.h"

#include <array>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace gr::cldsp::opencl {

//! One argument of a launch: a value, or a buffer and how far into it the kernel will reach.
class argument
{
public:
    template <class T>
    argument(const T& value) : d_size(sizeof(T)) // NOLINT(google-explicit-constructor)
    {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(d_value));
        static_assert(!std::is_pointer_v<T> && !std::is_same_v<T, bool> &&
                      !std::is_same_v<T, double>);
        std::memcpy(d_value.data(), &value, sizeof(T));
    }

    argument(const buffer& memory, size_t reach_bytes) : d_buffer(&memory), d_size(reach_bytes) {}

    //! The bytes of one that is a value.
    const char* value() const { return d_value.data(); }

private:
    friend class kernel;

    const buffer* d_buffer = nullptr;
    size_t d_size;
    std::array<char, 16> d_value{};
};

//! The first `count` values of type T in `memory`.
template <class T>
argument reach(const buffer& memory, size_t count)
{
    return { memory, count * sizeof(T) };
}

//! `value` as a kernel's `uint`. Throws if it does not fit.
cl_uint to_uint(size_t value);

//! Build options that define types and shapes. Values belong in arguments.
class defines
{
public:
    defines& set(const std::string& name, const std::string& text);
    defines& set(const std::string& name, size_t number);

    //! Lets the device take numbers below FLT_MIN for zero.
    defines& flush_to_zero();

    const std::string& options() const { return d_options; }

private:
    std::string d_options = "-cl-std=CL1.2";
};

//! A compiled kernel on one queue. One thread at a time may launch it.
class kernel
{
public:
    kernel(const queue& owner, const cl::Program& program, const std::string& name);
    kernel(const queue& owner, const std::string& source, const defines& shape,
           const std::string& name);

    const cl::Kernel& handle() const { return d_handle; }

    //! The largest work-group that the device can run this kernel with.
    size_t max_group() const { return d_max_group; }

    //! A group size that suits kernels whose work-items do not cooperate.
    size_t default_group() const;

    //! Runs at least `items` work-items, padded to whole groups; the kernel ignores the surplus.
    void launch(size_t items, const std::vector<argument>& arguments);

    //! Runs `groups` by `rows` work-groups of `group_size` by 1 work-items.
    void launch_groups(size_t groups, size_t group_size, size_t rows,
                       const std::vector<argument>& arguments);

private:
    const queue* d_queue;
    cl::Kernel d_handle;
    size_t d_max_group = 0;
    widest_launch d_widest;
};

} // namespace gr::cldsp::opencl

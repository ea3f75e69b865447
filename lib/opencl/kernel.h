// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/buffer.h"

#include <array>
#include <complex>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace gr::cldsp::opencl {

//! An OpenCL C type that has a value's bits, and keeps them when it is assigned to the parameter.
template <class T>
constexpr const char* type_name()
{
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        constexpr std::array names{ "uchar", "ushort", "uint", "", "ulong" };
        return names[sizeof(T) / 2];
    } else {
        constexpr bool is_pair =
            std::is_same_v<T, std::complex<float>> || std::is_same_v<T, cl_float2>;
        return is_pair                        ? "float2"
               : std::is_same_v<T, float>     ? "float"
               : std::is_same_v<T, cl_float4> ? "float4"
               : std::is_same_v<T, cl_uint2>  ? "uint2"
               : std::is_same_v<T, cl_uint4>  ? "uint4"
               : std::is_same_v<T, cl_int4>   ? "int4"
                                              : "unknown_type";
    }
}

//! One argument of a launch: a value, or a buffer and how far into it the kernel will reach.
class argument
{
public:
    template <class T>
    argument(const T& value) // NOLINT(google-explicit-constructor)
        : d_type(type_name<T>()), d_size(sizeof(T))
    {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(d_value));
        static_assert(!std::is_pointer_v<T> && !std::is_same_v<T, bool> &&
                      !std::is_same_v<T, double>);
        std::memcpy(d_value.data(), &value, sizeof(T));
    }

    argument(const buffer& memory, size_t reach_bytes)
        : d_memory(memory.memory()), d_size(reach_bytes)
    {
    }

    bool is_buffer() const { return d_type == nullptr; }

    //! Of a value, or of the part of a buffer that the kernel reaches.
    size_t size() const { return d_size; }

    // These are for a value.
    const char* value() const { return d_value.data(); }
    const char* type() const { return d_type; }

    //! That of a buffer, unless it is empty.
    storage* memory() const { return d_memory.get(); }

private:
    std::shared_ptr<storage> d_memory;
    const char* d_type = nullptr;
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

    //! Those, and the ones that all kernels have on that device.
    std::string options_on(const device& target) const;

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
    cl_program program() const { return d_program; }
    const std::string& name() const { return d_name; }

    //! Whether the two have the same code.
    bool is_like(const kernel& other) const
    {
        return d_program == other.d_program && d_name == other.d_name;
    }

    //! The largest work-group that the device can run this kernel with.
    size_t max_group() const { return d_max_group; }

    //! A group size that suits kernels whose work-items do not cooperate.
    size_t default_group() const;

    //! Runs at least `items` work-items, padded to whole groups; the kernel ignores the surplus.
    void launch(size_t items, const std::vector<argument>& arguments);

    //! Runs `groups` by `rows` work-groups of `group_size` by 1 work-items. A launch of none
    //! tells a batcher that the kernel will be needed.
    void launch_groups(size_t groups, size_t group_size, size_t rows,
                       const std::vector<argument>& arguments);

    //! Has the next launch go to `other`, with the arguments `leading` before its own.
    void divert(kernel* other, std::vector<argument> leading = {});

private:
    friend class batcher;

    //! It takes a slice for the whole of its slab.
    void enqueue(std::array<size_t, 3> groups, size_t group_size,
                 const std::vector<argument>& arguments);

    const queue* d_queue;
    cl_program d_program; //!< The context keeps it.
    std::string d_name;
    cl::Kernel d_handle;
    size_t d_max_group = 0;
    widest_launch d_widest;
    kernel* d_diversion = nullptr;
    std::vector<argument> d_leading;
};

} // namespace gr::cldsp::opencl

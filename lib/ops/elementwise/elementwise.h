// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <cstdint>

namespace gr::cldsp::ops {

//! An OpenCL C type.
struct element_type {
    const char* name;
    size_t size;
};

template <class T>
inline constexpr element_type type_of = T::there_is_no_kernel_type_for_this;
template <>
inline constexpr element_type type_of<complex>{ "float2", 8 };
template <>
inline constexpr element_type type_of<float>{ "float", 4 };
template <>
inline constexpr element_type type_of<int32_t>{ "uint", 4 };
template <>
inline constexpr element_type type_of<int16_t>{ "short", 2 };
template <>
inline constexpr element_type type_of<int8_t>{ "char", 1 };
template <>
inline constexpr element_type type_of<uint8_t>{ "uchar", 1 };
template <>
inline constexpr element_type type_of<cl_float2>{ "float2", 8 };
template <>
inline constexpr element_type type_of<cl_float4>{ "float4", 16 };
template <>
inline constexpr element_type type_of<cl_short2>{ "short2", 4 };
template <>
inline constexpr element_type type_of<cl_char2>{ "char2", 2 };
template <>
inline constexpr element_type type_of<cl_uchar2>{ "uchar2", 2 };

//! A function of kernels/elementwise/elementwise.cl, and how to call it.
struct formula {
    //! In the order of that file's FORM_ values.
    enum form_type { map, fold, join, split, pair };

    const char* function;
    form_type form;
    element_type in;
    element_type out;
    element_type constant = type_of<float>;

    //! How many items of the input stream make one `in`: 2 where I and Q come as separate items.
    size_t items_per_input = 1;

    //! OpenCL C that defines `function`, if that file does not.
    std::string definitions;

    size_t items_per_output = 1;

    //! The ports that may be left unconnected: a join's second input, or a split's second output.
    size_t optional_ports = 0;

    //! The fewest inputs of a fold.
    size_t least_inputs = 1;
};

//! Applies a formula to each element of streams of vectors.
class elementwise : public op
{
public:
    elementwise(const opencl::queue& owner, const formula& what, size_t vlen,
                const opencl::argument& constant = 0.0F);

    //! The value must be of the formula's `constant` type.
    void set_constant(const opencl::argument& constant) { d_constant = constant; }

    void run(const job& work) override;

private:
    size_t d_vlen;
    opencl::argument d_constant;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops

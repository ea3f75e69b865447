// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <cstdint>

// What an op tells of itself so that it can be fused with its neighbours (ops/fused_chain.h).

namespace gr::cldsp::ops {

using complex = std::complex<float>;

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

//! An op each of whose output elements is a formula of the same element of its inputs.
struct element_step {
    element_type in;
    element_type out;

    /*!
     * OpenCL C, which may call the functions of kernels/elementwise/operations.cl. It sees the
     * inputs as x0, x1 and so on, the parameters as k, k1 and so on, and the element's number in
     * the launch as i.
     */
    std::string expression;
    std::vector<std::string> parameter_types;

    //! If not 0, x1 is the element that came so many before x0, from the op's history.
    size_t lag = 0;

    std::string definitions; //!< Of any further functions
};

//! An op whose first launch can take steps into its loads or its stores (kernels/chain_points.cl).
struct chain_host {
    opencl::kernel* kernel;
    size_t group_size;
    std::optional<element_type> loads;
    std::optional<element_type> stores;
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

namespace gr::cldsp::ops {

//! The samples of a stream that may be real or complex.
enum class samples { real, complex };

template <class T>
constexpr samples samples_of = std::is_same_v<T, float> ? samples::real : samples::complex;

constexpr size_t size_of(samples kind)
{
    return kind == samples::real ? sizeof(float) : sizeof(complex);
}

constexpr element_type element_of(samples kind)
{
    return kind == samples::real ? type_of<float> : type_of<complex>;
}

//! The defines SAMPLE (the type) and REAL.
inline opencl::defines defines_for(samples kind)
{
    opencl::defines shape;
    shape.set("SAMPLE", element_of(kind).name);
    return shape.set("REAL", kind == samples::real);
}

} // namespace gr::cldsp::ops

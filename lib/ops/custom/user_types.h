// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <complex>
#include <optional>
#include <string>
#include <variant>

namespace gr::cldsp::ops {

using scalar = std::variant<int64_t, uint64_t, double, std::complex<double>>;

//! One of OpenCL C's number types, or a vector of them.
struct builtin_type {
    enum kind_type { signed_integer, unsigned_integer, floating };

    std::string name;
    kind_type kind;
    size_t part_size;
    size_t width = 1;

    size_t size() const { return part_size * width; }

    //! The type that OpenCL C calls `name`, if it is built in.
    static std::optional<builtin_type> find(const std::string& name);

    //! As find(), but knows GNU Radio's and NumPy's names too. Throws std::invalid_argument.
    static builtin_type of_port(const std::string& name);

    //! Whether items of the two look the same to GNU Radio, whose integers have no sign.
    bool stands_for(const builtin_type& other) const;

    //! `value` as an argument of this type, or std::invalid_argument about `what` if it is not one.
    opencl::argument encode(const scalar& value, const std::string& what) const;
};

} // namespace gr::cldsp::ops

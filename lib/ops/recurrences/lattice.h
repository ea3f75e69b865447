// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/api.h"

#include <vector>

namespace gr::cldsp::ops {

constexpr size_t max_iir_order = 64;
constexpr size_t max_iir_taps = 4096;

//! The filter y[n] = sum of forward[k] x[n - k], plus sum of feedback[k] y[n - 1 - k].
struct iir_design {
    std::vector<double> forward;
    std::vector<long double> feedback;

    //! y += alpha (x - y)
    static iir_design one_pole(double alpha);
};

//! A filter as kernels/recurrences/linear.cl takes it.
struct lattice {
    //! Throws std::invalid_argument if the filter is unstable, or too sharp for 48 bits.
    explicit lattice(const iir_design& design);

    size_t order;
    size_t lookback;
    bool has_poles;
    std::vector<cl_float2> table;
};

} // namespace gr::cldsp::ops

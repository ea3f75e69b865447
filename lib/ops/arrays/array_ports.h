// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <string>

namespace gr::cldsp::ops {

//! In the order of the FORMAT_ values of kernels/arrays/array_samples.cl.
enum class sample_format { cf32, ci8, ci4 };

//! Takes a format's name in any letter case.
sample_format parse_sample_format(const std::string& name);

//! The inputs that carry an array's spectra.
port_group array_inputs(size_t antennas, size_t polarizations, size_t channels,
                        sample_format format);

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/fractional.h"

namespace gr::cldsp {

//! GNU Radio's interpolator of 8 taps, which starts `shift` past an input and steps by `ratio`.
ops::fractional_design mmse_design(ops::samples kind, float shift, float ratio);

//! The same with another step, to replace it.
ops::fractional_design with_step(ops::fractional_design design, double step);

//! `ratio`, or std::invalid_argument under `name`.
double checked_ratio(const std::string& name, double ratio);

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/costs.h"
#include "opencl/transfer.h"

namespace gr::cldsp {

//! The figures of the host that need no measuring, with a device that costs nothing.
machine_costs ideal_costs();

//! Times a few ops and transfers in that context, and stock's work on the host. It takes about half
//! a second, and the time to compile three ops.
machine_costs measure_costs(const std::shared_ptr<opencl::context>& where, opencl::strategy kind);

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/costs.h"

#include <nlohmann/json.hpp>

// The measured costs as JSON, for the cache and for the hardware report.

namespace gr::cldsp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(price, seconds, core_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(machine_costs, cores, host_slowness, scheduler_byte, round,
                                   launch, transfer, upload_byte, download_byte, memory_byte,
                                   product, stage, loop_step, launch_bytes, kernels_use_host)

} // namespace gr::cldsp

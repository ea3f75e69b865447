// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/tool.h"

// The hardware report (docs/diagnostics.md). All that opens a device runs in child processes, so
// that a driver's crash or hang is recorded in the report and does not end it.

namespace gr::cldsp::report {

//! Writes the report within about `seconds`, with a check of each of `checks`. It throws afterwards
//! if anything has failed.
void write(const harness::tool& program, const std::string& path, double seconds,
           const std::vector<harness::workload>& checks);

//! The work of one child. `part` is "costs:", "jobs:" or "checks:", followed by names with commas
//! between them. It prints one line of JSON for each name.
void run_part(harness::tool& program, const std::string& part,
              const std::vector<harness::workload>& checks);

} // namespace gr::cldsp::report

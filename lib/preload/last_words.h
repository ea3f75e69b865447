// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gr::cldsp::preload {

//! It is given each flowgraph's report, as JSON.
using teller = std::function<void(const std::vector<std::string>&)>;

//! Calls `tell` when the process exits. It also turns GNU Radio's performance counters on.
void tell_at_end(teller tell);

//! If anything is to be told, SIGINT and SIGTERM wait for that. A program that handles or ignores
//! either, now or later, keeps its own way.
void tell_before_signals();

//! Calls the tellers now, and never again.
void tell_now(const std::vector<std::string>& reports);

} // namespace gr::cldsp::preload

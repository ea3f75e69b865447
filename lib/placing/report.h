// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <string>
#include <vector>

namespace gr::cldsp {

class plan;

//! One line on what has moved, or on why nothing has.
std::string headline(const plan& made);

//! The JSON that docs/accelerate.md describes. With no `seconds`, the flowgraph has not run.
std::string report_of(const plan& made, const std::string& flowgraph, double seconds);

// These take that JSON.

CLDSP_API std::string reports_as_text(const std::vector<std::string>& reports);

//! In Graphviz's language, with a box around each region.
CLDSP_API std::string report_as_graph(const std::string& report);

} // namespace gr::cldsp

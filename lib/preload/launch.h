// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/top_block.h>

// What cldsp-run has asked of a program in which it has preloaded this library.

namespace gr::cldsp::preload {

//! Whether the program is to end where its first flowgraph would start.
bool only_plans();

void end_if_only_planning(gr::top_block& graph);

} // namespace gr::cldsp::preload

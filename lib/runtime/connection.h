// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "pipeline/pipeline.h"

namespace gr::cldsp {

//! In place of an edge, for results that go to a block's take_results().
constexpr size_t no_stream = SIZE_MAX;

//! An edge of a region's pipeline, as the flowgraph has it.
struct connection {
    device_pipeline::edge ends;
    size_t edge;                 //!< In the graph, or `no_stream` for results
    std::vector<size_t> readers; //!< The place of each of `ends.readers` among that edge's
    std::vector<std::vector<char>> results; //!< For each round in flight
    uint64_t results_taken = 0;
};

} // namespace gr::cldsp

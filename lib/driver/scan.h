// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/graph.h"

#include <gnuradio/block.h>

namespace gr::cldsp {

class driver;

/*!
 * All blocks that streams join to one of ours, as they are when the flowgraph starts. GNU Radio
 * shows no graph, but each ring knows its writer and its readers.
 */
struct scan {
    explicit scan(gr::block& any);

    //! An edge's ring, as its writer has it at present.
    gr::buffer_sptr ring(size_t edge) const;

    //! Which of its writer's outputs an edge is.
    size_t port(size_t edge) const;

    //! Whether the user has asked for a ring smaller than the default.
    bool made_small(size_t edge) const;

    graph shape;

    // For each node. If GNU Radio cannot make a thread for every block, those that it did make
    // outlive the flowgraph, so the blocks are held here too.
    std::vector<gr::block_sptr> blocks;
    std::vector<driver*> drivers; //!< Null for other people's blocks
};

//! The rate of a block whose role is `throttle`.
double throttle_rate(gr::block& throttle);

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <vector>

namespace gr::cldsp {

/*!
 * The shape of a flowgraph, without GNU Radio: blocks, and the edges between them. An edge is one
 * output port with all its readers, as a ring is.
 *
 * Amounts on different edges are compared as "flow": items divided by the edge's share.
 */
struct graph {
    enum class role {
        ours,
        stock,    //!< Anybody else's
        throttle, //!< It says its rate
        hardware, //!< A sound card or a transmitter, which takes items at a rate of its own
    };

    struct input {
        size_t edge;
        size_t reader; //!< Its place among the edge's readers
    };

    struct node {
        role kind;
        double rate; //!< Outputs for each input
        std::vector<input> inputs;
        std::vector<size_t> outputs;
    };

    struct edge {
        size_t writer;
        size_t item_size;
        size_t stock_items; //!< What GNU Radio's own ring holds
        std::vector<size_t> readers;

        // These are found by analyse().
        double share = 0; //!< Its items for each item on edge 0
        size_t level = 0; //!< The most edges between a source and it
        //! It is on a path that forks and rejoins through one of our blocks. Only such can
        //! deadlock.
        bool on_loop = false;
        bool paced =
            false; //!< We decide how much it holds: it is on a loop, or touches our blocks.
    };

    size_t add_node(role kind, double rate = 1);
    size_t add_edge(size_t writer, size_t item_size, size_t stock_items);
    void connect(size_t edge, size_t reader);

    //! Call this once the graph is whole. It must be connected, and have an edge.
    void analyse();

    bool ours(size_t index) const { return nodes[index].kind == role::ours; }

    //! The share of a node's inputs, or for a source of its outputs.
    double share_of(size_t index) const;

    std::vector<node> nodes;
    std::vector<edge> edges;
    std::vector<size_t> order; //!< The nodes, each after all that feed it
};

} // namespace gr::cldsp

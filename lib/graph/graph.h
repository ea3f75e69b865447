// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <vector>

namespace gr::cldsp {

/*!
 * A flowgraph as plain data, without GNU Radio. A node is a block. An edge is one output port with
 * all its readers, as a ring is.
 */
struct graph {
    enum class role {
        ours,
        stock,    //!< Anybody else's block
        throttle, //!< A stock block that sets the pace, and says what it is
        hardware, //!< A radio or a sound card, which has a pace of its own
    };

    struct input {
        size_t edge;
        size_t reader; //!< Its place among the edge's readers
    };

    struct node {
        role kind;
        double rate;        //!< Outputs for each input
        size_t context;     //!< Our nodes can share a region only if this is the same
        size_t least_input; //!< A stock block leaves fewer items than this waiting
        std::vector<input> inputs;
        std::vector<size_t> outputs;
        size_t region = 0; //!< For one of ours. analyse() finds it.
    };

    struct edge {
        size_t writer;
        size_t item_size;
        size_t stock_items; //!< What its ring would hold among stock blocks
        std::vector<size_t> readers;

        // analyse() finds the rest.
        double share = 0; //!< Its items for each item on edge 0, by the declared rates

        //! Whether it lies on paths that fork and rejoin, with one of our blocks among them.
        bool reconvergent = false;

        //! Whether we decide how much it holds: it touches one of our blocks, or is reconvergent.
        bool managed = false;

        //! Its bytes for each item on edge 0.
        double width() const { return share * double(item_size); }
    };

    size_t add_node(role kind, double rate = 1, size_t context = 0, size_t least_input = 1);
    size_t add_edge(size_t writer, size_t item_size, size_t stock_items);
    void connect(size_t edge, size_t reader);

    //! Call this once the graph is whole. It must be connected, and have an edge.
    void analyse();

    bool ours(size_t index) const { return nodes[index].kind == role::ours; }

    //! Whether it has a throttle, a radio or a sound card.
    bool paced() const;

    //! Whether `reader` takes the edge's items on the device, straight from their writer.
    bool linked(size_t edge, size_t reader) const;

    //! Whether the edge has its items in the host's memory, for a reader that is not linked.
    bool on_host(size_t edge) const;

    //! The share of a node's inputs, or for a source of its outputs.
    double share_of(size_t index) const;

    //! For each node, the most edges on a path from a source.
    std::vector<size_t> depths() const;

    //! A node that may be batched with others of its `kind`.
    struct row_member {
        size_t node;
        double width; //!< As an edge's
        std::pair<size_t, size_t> kind;
    };

    //! The sets of those that are alike, at one depth, thin beside the `widest`, and enough for a
    //! batch.
    std::vector<std::vector<size_t>> rows_of(const std::vector<row_member>& members,
                                             double widest) const;

    //! For each node, whether a path of streams leads to it from `index`.
    std::vector<bool> downstream_of(size_t index) const;

    std::vector<node> nodes;
    std::vector<edge> edges;
    std::vector<size_t> order; //!< The nodes, each after all that feed it

    //! Our nodes that have a context in common, and either an edge or a place among like thin
    //! chains. Each list keeps that order.
    std::vector<std::vector<size_t>> regions;
};

} // namespace gr::cldsp

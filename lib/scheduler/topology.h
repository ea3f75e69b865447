// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/graph.h"
#include "scheduler/ports.h"

namespace gr::cldsp::scheduler {

//! Whether a block that is not ours is a throttle, a radio or a sound card.
graph::role stock_role_of(gr::block& block);

//! By its name, as GNU Radio and gqrx call theirs.
bool is_sound_card(gr::block& block);

//! Its outputs for each item on one input. Stock's polyphase decimator declares that for all
//! inputs.
double rate_of(gr::block& block);

//! A port's count, or 0 if the block has never been started with that port.
uint64_t items_moved(gr::block& block, int port, bool input);

//! The block that feeds an input, or null if there is no such input.
gr::block* writer_of(gr::block& reader, int port = 0);

//! Whether any stream ends at the block.
bool has_inputs(gr::block& block);

//! The readers of a block's inputs. unlock() keeps those whose edges it leaves alone.
std::vector<gr::buffer_reader_sptr> readers_of(gr::block& block);

/*!
 * All blocks that streams join to one of ours, as they are when the flowgraph starts. GNU Radio
 * shows no graph, but each ring knows its writer and its readers.
 */
struct topology {
    //! For one of our blocks, a number that those which can be linked have in common.
    using context_finder = std::function<std::optional<size_t>(gr::block&)>;

    topology(gr::block& any, const context_finder& context_of);

    //! Puts our rings on the managed edges. Each region's first block is told of its new items.
    void replace_rings();

    //! Whether no stock block on the edge minds how many items it is offered in a call.
    bool allows_large_calls(size_t edge) const;

    //! Whether a block sends messages to a stock block that feeds it through one of ours.
    bool messages_lead_back_past_ours() const;

    //! Whether the user has asked for a ring smaller than the default.
    bool made_small(size_t edge) const;

    //! Of a node whose role is `throttle`, in items a second.
    double throttle_rate(size_t node) const;

    graph shape;

    //! For each node. If GNU Radio cannot make a thread for every block, those that it did make
    //! outlive the flowgraph, so the blocks are held here too.
    std::vector<gr::block_sptr> blocks;

    //! For each node, the blocks that its messages reach, also through blocks without streams.
    std::vector<std::vector<gr::block_sptr>> listeners;

    std::vector<stream> streams; //!< For each edge

private:
    void find_streams();
};

} // namespace gr::cldsp::scheduler

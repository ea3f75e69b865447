// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/flowgraph.h>
#include <gnuradio/hier_block2.h>

// What placing and a takeover need of blocks that are not running.

namespace gr::cldsp::scheduler {

//! The connections between plain blocks, through all hierarchy, as GNU Radio would run them.
struct flat_graph {
    gr::edge_vector_t streams;
    gr::msg_edge_vector_t messages;
};

flat_graph flatten(const gr::hier_block2& root);

//! Calls the block's handler for a message, on this thread.
void handle_message(gr::basic_block& block, const pmt::pmt_t& port, const pmt::pmt_t& message);

//! Lets an idle block show the counts of running ones: the inputs of `first` and the outputs of
//! `last`.
void show_counts(gr::block& idle, gr::block& first, gr::block& last);

//! Copies what a hierarchical block may have set on all blocks inside it. A block that has run has
//! GNU Radio's choices in place of the limits on its rings, so those are copied only `with_limits`.
void copy_scheduling(gr::block& from, gr::block& to, int outputs, bool with_limits);

//! Makes GNU Radio give the block new rings when it next takes part in a flowgraph.
void forget_rings(gr::block& block);

//! Has an output's stream begin at item `count`. Call it only from start().
void start_counts_at(gr::block& writer, int port, uint64_t count);

} // namespace gr::cldsp::scheduler

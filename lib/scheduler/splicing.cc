// SPDX-License-Identifier: GPL-3.0-or-later
#include "scheduler/splicing.h"

namespace gr::cldsp::scheduler {

namespace {

// These give pointers to protected members.
struct companion_access : gr::basic_block {
    using gr::basic_block::d_rpc_vars;
};
struct edge_access : gr::flowgraph {
    using gr::flowgraph::d_edges;
    using gr::flowgraph::d_msg_edges;
};

} // namespace

// A block holds ControlPort's variables in this list only to keep them alive, and never reads it.
void attach(gr::basic_block& block, const std::shared_ptr<void>& companion)
{
    (block.*&companion_access::d_rpc_vars).emplace_back(companion, nullptr);
}

gr::flowgraph& flowgraph_in(const gr::flat_flowgraph_sptr& flat)
{
    return *reinterpret_cast<gr::flowgraph*>(flat.get()); // That is its only base.
}

void replace_edges(gr::flowgraph& flat, const flat_graph& edges)
{
    flat.*& edge_access::d_edges = edges.streams;
    flat.*& edge_access::d_msg_edges = edges.messages;
}

} // namespace gr::cldsp::scheduler

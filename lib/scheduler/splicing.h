// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scheduler/flat_graph.h"

#include <set>

// Changes to blocks and flowgraphs that a program owns.

namespace gr::cldsp::scheduler {

//! Keeps `companion` alive for just as long as the block lives.
void attach(gr::basic_block& block, const std::shared_ptr<void>& companion);

//! The part of a flattened flowgraph whose header GNU Radio installs.
gr::flowgraph& flowgraph_in(const gr::flat_flowgraph_sptr& flat);

//! Calls `action` with the two blocks and ports of each edge of `these` that `others` lacks.
template <class Edges, class Action>
void for_each_missing(const Edges& these, const Edges& others, const Action& action)
{
    const auto key_of = [](const auto& each) {
        return std::tuple(each.src().block(), each.src().port(), each.dst().block(),
                          each.dst().port());
    };
    std::set<decltype(key_of(these.front()))> known;
    for (const auto& each : others) {
        known.insert(key_of(each));
    }
    for (const auto& each : these) {
        if (known.insert(key_of(each)).second) {
            std::apply(action, key_of(each));
        }
    }
}

//! Gives a flattened flowgraph, which has not been started, other edges.
void replace_edges(gr::flowgraph& flat, const flat_graph& edges);

} // namespace gr::cldsp::scheduler

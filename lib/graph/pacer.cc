// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/pacer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::cldsp {

namespace {

// Paces are averaged over an eighth of the flowgraph's age, within these seconds. So a short job
// soon gets large launches, and a burst in a long one adds little delay.
constexpr double shortest_average = 0.01;
constexpr double longest_average = 0.5;

//! Reconvergent edges that stand still for so many seconds are taken to wait for each other.
constexpr double deadlock_time = 0.02;

//! The launch times that a mark covers while nothing holds back. A launch takes half as many items
//! and may then wait for its neighbours, so this must be well over two for launches to grow.
constexpr double free_launch_times = 6;

} // namespace

traffic::traffic(const graph& shape) : throttle_rates(shape.nodes.size())
{
    for (const graph::edge& each : shape.edges) {
        edges.push_back({ 0, std::vector<size_t>(each.readers.size()) });
    }
}

pacer::pacer(const graph& shape, std::vector<size_t> largest)
    : d_shape(shape), d_paced(shape.paced())
{
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        d_edges.push_back({ largest[edge], shape.edges[edge].stock_items });
    }
    std::vector<size_t> path(shape.nodes.size());
    for (const size_t node : shape.order) {
        for (const auto [edge, reader] : shape.nodes[node].inputs) {
            const bool counts = shape.edges[edge].managed && !shape.linked(edge, node);
            path[node] = std::max(path[node], path[shape.edges[edge].writer] + (counts ? 1 : 0));
        }
        d_longest_path = std::max(d_longest_path, path[node]);
    }
}

void pacer::update(const traffic& seen)
{
    measure_paces(seen);
    resolve_deadlock(seen);

    // A throttle catches up after a stall, but that burst says nothing of the pace to come.
    double throttled = INFINITY; // In items on edge 0
    for (size_t node = 0; node < d_shape.nodes.size(); ++node) {
        if (d_shape.nodes[node].kind == graph::role::throttle) {
            throttled = std::min(throttled, seen.throttle_rates[node] / d_shape.share_of(node));
        }
    }
    const bool held_back = is_held_back(seen);
    for (size_t index = 0; index < d_edges.size(); ++index) {
        edge_state& each = d_edges[index];
        const graph::edge& edge = d_shape.edges[index];
        const bool could_be_faster = !held_back && each.pace < 0.95 * throttled * edge.share;
        const double launch_time = (could_be_faster ? free_launch_times : 1) * seen.launch_time;
        // With nothing to set the pace, time means nothing to a block that steers: it counts items.
        const double seconds = seen.steered && !d_paced
                                   ? 0
                                   : std::max(added_delay / double(d_longest_path), launch_time);
        const double wanted =
            double(std::max(edge.stock_items, seen.edges[index].least) + each.lag) +
            seconds * std::min(each.pace, throttled * edge.share);
        each.high_water = size_t(std::min(wanted, double(each.largest)));
    }
}

//! Whether the reader has left half of what the edge would hold at a standstill.
bool pacer::backed_up(const traffic& seen, size_t edge, size_t reader) const
{
    return 2 * seen.edges[edge].queued[reader] >= d_shape.edges[edge].stock_items + lag(edge);
}

//! Whether a stock reader of our outputs has been behind for longer than two launches take.
bool pacer::is_held_back(const traffic& seen)
{
    bool held_back = false;
    for (size_t index = 0; index < d_edges.size(); ++index) {
        const graph::edge& edge = d_shape.edges[index];
        edge_state& each = d_edges[index];
        const uint64_t written = seen.edges[index].written;
        const uint64_t fresh = written - std::exchange(each.written, written);
        bool behind = false;
        for (size_t reader = 0; reader < edge.readers.size() && d_shape.ours(edge.writer);
             ++reader) {
            behind |= !d_shape.ours(edge.readers[reader]) &&
                      seen.edges[index].queued[reader] > fresh + edge.stock_items / 2 + each.lag;
        }
        each.caught_up = behind ? each.caught_up : seen.time;
        held_back |= seen.time - each.caught_up > 2 * seen.launch_time;
    }
    return held_back;
}

void pacer::measure_paces(const traffic& seen)
{
    // For each edge, its items that wait on it or further on. Readers come before their writers.
    std::vector<double> waiting(d_edges.size());
    for (auto index = d_shape.order.rbegin(); index != d_shape.order.rend(); ++index) {
        const graph::node& node = d_shape.nodes[*index];
        double beyond = 0;
        for (const size_t output : node.outputs) {
            beyond = std::max(beyond, waiting[output] / node.rate);
        }
        for (const auto [edge, reader] : node.inputs) {
            const size_t queued = seen.edges[edge].queued[reader];
            const size_t own = queued - std::min(queued, node.least_input - 1);
            waiting[edge] = std::max(waiting[edge], double(own) + beyond);
        }
    }

    const double interval = seen.time - std::exchange(d_last_look, seen.time);
    const double span = std::clamp(seen.time / 8, shortest_average, longest_average);
    const double weight = -std::expm1(-interval / span);
    for (size_t index = 0; index < d_edges.size() && interval > 0; ++index) {
        edge_state& each = d_edges[index];
        const double drained =
            std::max(each.drained, double(seen.edges[index].written) - waiting[index]);
        each.pace += weight * ((drained - each.drained) / interval - each.pace);
        each.drained = drained;
    }
}

//! One branch of a fork may have to hold much before the other delivers anything to their join.
void pacer::resolve_deadlock(const traffic& seen)
{
    uint64_t movement = 0;
    bool in_use = false;
    for (size_t index = 0; index < d_edges.size(); ++index) {
        if (d_shape.edges[index].reconvergent) {
            in_use |= seen.edges[index].in_use;
            for (const size_t queued : seen.edges[index].queued) {
                movement += 2 * seen.edges[index].written - queued;
            }
        }
    }
    if (std::exchange(d_movement, movement) != movement || in_use) {
        d_last_movement = seen.time;
    }
    if (seen.time - d_last_movement < deadlock_time) {
        return;
    }
    d_last_movement = seen.time;

    for (const graph::node& join : d_shape.nodes) {
        std::vector<graph::input> full;
        bool starved = false;
        for (const graph::input at : join.inputs) {
            if (d_shape.edges[at.edge].reconvergent && backed_up(seen, at.edge, at.reader)) {
                full.push_back(at);
            } else {
                starved |= d_shape.edges[at.edge].reconvergent;
            }
        }
        for (const size_t edge : join.outputs) {
            for (size_t reader = 0; reader < d_shape.edges[edge].readers.size(); ++reader) {
                starved &= !backed_up(seen, edge, reader);
            }
        }
        for (const auto [edge, reader] : starved ? full : std::vector<graph::input>()) {
            edge_state& each = d_edges[edge];
            each.lag = std::min(each.lag + 2 * seen.edges[edge].queued[reader], each.largest);
        }
    }
}

} // namespace gr::cldsp

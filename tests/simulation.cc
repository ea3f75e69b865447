// SPDX-License-Identifier: GPL-3.0-or-later
#include "simulation.h"

#include <algorithm>
#include <utility>

namespace gr::cldsp::tests {

namespace {

constexpr size_t endless = size_t{ 1 } << 40;

pacing_clock::duration as_duration(double seconds)
{
    return std::chrono::duration_cast<pacing_clock::duration>(
        std::chrono::duration<double>(seconds));
}

} // namespace

simulation::simulation(std::vector<model_block> blocks, bool as_stock)
    : d_blocks(std::move(blocks)), d_states(d_blocks.size())
{
    for (model_block& each : d_blocks) {
        each.kind = as_stock ? graph::role::stock : each.kind;
        const size_t node =
            d_shape.add_node(each.kind, double(each.interpolation) / double(each.decimation));
        for (const size_t feed : each.feeds) {
            if (d_shape.nodes[feed].outputs.empty()) {
                d_shape.add_edge(feed, 8, stock_items);
            }
            d_shape.connect(d_shape.nodes[feed].outputs.front(), node);
        }
        d_seen.throttle_rates.push_back(each.rate);
        d_seen.working.push_back(false);
    }
    d_shape.analyse();
    std::vector<size_t> most;
    for (const graph::edge& each : d_shape.edges) {
        d_seen.edges.push_back({ 0, std::vector<size_t>(each.readers.size()) });
        const double share = each.on_loop ? 1 : each.share;
        most.push_back(std::max(each.paced ? size_t(2 * batch * share) : 0, stock_items));
    }
    if (!as_stock) {
        d_pacer.emplace(d_shape, most);
    }
}

void simulation::run_until(double seconds)
{
    while (d_now < seconds) {
        if (d_pacer) {
            d_seen.now = pacing_clock::time_point(as_duration(d_now));
            d_pacer->update(d_seen);
            run_device();
        }
        for (size_t node = 0; node < d_blocks.size(); ++node) {
            if (!d_shape.ours(node)) {
                run_host_block(node);
            }
        }
        note_backlog();
        d_now += step;
    }
}

double simulation::delivered() const
{
    const graph::input last = d_shape.nodes.back().inputs.front();
    const traffic::edge& counts = d_seen.edges[last.edge];
    return double(counts.written - counts.queued[last.reader]) / d_shape.edges[last.edge].share;
}

size_t simulation::window(size_t edge) const
{
    return d_pacer ? d_pacer->window(edge) : stock_items;
}

size_t simulation::waiting(size_t node) const
{
    size_t items = endless;
    for (const auto [edge, reader] : d_shape.nodes[node].inputs) {
        items = std::min(items, d_seen.edges[edge].queued[reader]);
    }
    return items;
}

size_t simulation::room(size_t node) const
{
    if (d_shape.nodes[node].outputs.empty()) {
        return endless;
    }
    const size_t edge = d_shape.nodes[node].outputs.front();
    const std::vector<size_t>& queued = d_seen.edges[edge].queued;
    return window(edge) - std::min(window(edge), *std::max_element(queued.begin(), queued.end()));
}

size_t simulation::possible(size_t node) const
{
    const size_t decimation = d_blocks[node].decimation;
    return std::min(waiting(node) / decimation, room(node) / d_blocks[node].interpolation) *
           decimation;
}

void simulation::move(size_t node, size_t items)
{
    for (const auto [edge, reader] : d_shape.nodes[node].inputs) {
        d_seen.edges[edge].queued[reader] -= items;
    }
    const size_t skipped = std::min(items, d_blocks[node].skips - d_states[node].skipped);
    d_states[node].skipped += skipped;
    const size_t made =
        d_blocks[node].drops.holds(d_now)
            ? 0
            : (items - skipped) / d_blocks[node].decimation * d_blocks[node].interpolation;
    for (const size_t edge : d_shape.nodes[node].outputs) {
        d_seen.edges[edge].written += made;
        for (size_t& queued : d_seen.edges[edge].queued) {
            queued += made;
        }
    }
}

void simulation::run_host_block(size_t node)
{
    const model_block& block = d_blocks[node];
    double& credit = d_states[node].credit;
    credit = (block.catches_up ? credit : std::min(credit, 1.0)) + block.rate * step;
    if (!block.stalls.holds(d_now)) {
        const size_t most = block.drops.holds(d_now) ? waiting(node) : possible(node);
        const auto items = size_t(std::min(double(most), credit));
        credit -= double(items);
        move(node, items);
    }
    d_seen.working[node] = possible(node) > 0;
}

//! As driver::work() decides.
bool simulation::wants_to_launch(size_t node) const
{
    const graph::node& block = d_shape.nodes[node];
    const size_t input = block.inputs.front().edge;
    const size_t output = block.outputs.front();
    const auto capacity = [&](size_t edge) { return size_t(batch * d_shape.edges[edge].share); };
    const auto fair = [&](size_t items, size_t edge) {
        return fair_share(items, capacity(edge), window(edge), d_shape.edges[edge].stock_items);
    };
    const bool gathered =
        (block.inputs.size() == 1 && d_shape.ours(d_shape.edges[input].writer)) ||
        std::all_of(block.inputs.begin(), block.inputs.end(), [&](graph::input at) {
            const size_t items = d_seen.edges[at.edge].queued[at.reader];
            return d_shape.ours(d_shape.edges[at.edge].writer)
                       ? fair_share_from_ours(items, capacity(at.edge), window(at.edge))
                       : fair(items, at.edge);
        });
    const bool on_loop = d_shape.edges[input].on_loop || d_shape.edges[output].on_loop;
    return possible(node) > 0 &&
           ((gathered && fair(room(node), output)) || (on_loop && d_pacer->jammed()) ||
            as_duration(d_now - d_states[node].launched) >= d_pacer->gather_time());
}

void simulation::run_device()
{
    for (double left = step; left > 0;) {
        for (size_t tried = 0; d_launch_items == 0; ++tried) {
            d_on_device = (d_on_device + 1) % d_blocks.size();
            if (tried == d_blocks.size()) {
                return;
            }
            if (d_shape.ours(d_on_device) && wants_to_launch(d_on_device)) {
                const model_block& block = d_blocks[d_on_device];
                const auto most = size_t(batch * d_shape.share_of(d_on_device));
                d_launch_items =
                    std::min(possible(d_on_device), most / block.decimation * block.decimation);
                d_launch_left = block.launch_cost + block.item_cost * double(d_launch_items);
                d_states[d_on_device].launched = d_now;
                ++d_launches;
            }
        }
        const double spent = std::min(left, d_launch_left);
        left -= spent;
        d_launch_left -= spent;
        d_seen.busy += as_duration(spent);
        if (d_launch_left <= 0) {
            move(d_on_device, std::exchange(d_launch_items, 0));
        }
    }
}

void simulation::note_backlog()
{
    std::vector<double> before(d_blocks.size());
    for (size_t node = 0; node < d_blocks.size(); ++node) {
        for (const auto [edge, reader] : d_shape.nodes[node].inputs) {
            const double own =
                double(d_seen.edges[edge].queued[reader]) / d_shape.edges[edge].share;
            before[node] = std::max(before[node], before[d_shape.edges[edge].writer] + own);
        }
    }
    d_lowest = std::min(d_lowest, *std::max_element(before.begin(), before.end()));
    if (d_now - d_lowest_since >= 0.05) {
        d_peak = std::max(d_peak, std::exchange(d_lowest, INFINITY));
        d_lowest_since = d_now;
    }
}

} // namespace gr::cldsp::tests

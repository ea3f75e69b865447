// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/placing.h"

#include "graph/merged_prices.h"
#include "graph/minimum_cut.h"
#include "graph/sizes.h"

#include <algorithm>
#include <set>

namespace gr::cldsp {

namespace {

using choice = std::vector<bool>;
using side = placing::side;

//! Estimates are rough, so the device's count for this much more, and a gain must be this large.
constexpr double caution = 1.2;
constexpr double least_gain = 0.1;
constexpr double least_cores_saved = 0.03;

//! A stock block that is neither a source nor a sink keeps its small calls beside a region. So the
//! edge between them still costs this share of what the scheduler spent on the block that moved.
constexpr double scheduling_kept = 0.5;

//! What a stock block reads and writes in a usual call, by which the scheduler's cost is measured.
constexpr double call_bytes = 64 << 10;

//! A paced flowgraph keeps up if no stage takes more than this share of the time.
constexpr double safe_load = 0.7;

// A paced region spaces its rounds by four times their cost, within these seconds.
constexpr double least_spacing = 0.004;
constexpr double most_spacing = 0.04;

//! Rounds that are spaced so take at most this share of the cores.
constexpr double most_round_load = 0.25;

//! The prices of one graph's blocks and edges, and of any split of them.
class model
{
public:
    model(const graph& shape, const std::vector<placing::block>& blocks, const placing::job& stream,
          const machine_costs& costs, const merging& passes)
        : d_shape(shape),
          d_blocks(blocks),
          d_stream(stream),
          d_costs(costs),
          d_merged(shape, blocks, costs, passes)
    {
        double widest = 0;
        for (size_t node = 0; node < blocks.size(); ++node) {
            const placing::block& each = blocks[node];
            const twin_cost* const kind = each.cost ? &*each.cost : nullptr;
            const double share = shape.share_of(node);
            stock.push_back(share * stock_seconds(each.shape, kind, costs));
            kernels.push_back(d_merged.kernels[node] * caution);
            if (each.allowed != side::host) {
                widest = std::max(
                    widest, share * std::max(each.shape.input_bytes, each.shape.output_bytes));
            }
        }
        double edges = 0;
        double total = 0;
        for (const graph::edge& edge : shape.edges) {
            if (blocks[edge.writer].allowed != side::host ||
                blocks[edge.readers.front()].allowed != side::host) {
                edges += 1;
                total += edge.width();
            }
        }
        largest_batch =
            widest > 0 && total > 0
                ? costs.launch_bytes / widest *
                      std::max(widening_for_split(edges * widest / total, costs.kernels_use_host),
                               1.0)
                : 1;
    }

    bool is_reader(size_t node) const
    {
        return d_blocks[node].cost && d_blocks[node].cost->method == twin_cost::reader;
    }

    double batch_after(double spacing) const
    {
        return d_stream.pace > 0 ? std::min(largest_batch, spacing * d_stream.pace) : largest_batch;
    }

    //! Moves each block whose stock time is above `limit`, and others where that saves the most.
    choice cut(double limit, double batch, double weight_of_time) const
    {
        const auto value = [&](const price& each_item, const price& each_round) {
            const price all = each_item + each_round * (1 / batch);
            return all.core_seconds + weight_of_time * all.seconds;
        };
        minimum_cut network(d_blocks.size());
        for (size_t node = 0; node < d_blocks.size(); ++node) {
            const side allowed = is_reader(node) ? side::host : d_blocks[node].allowed;
            const bool must =
                allowed == side::device || (allowed == side::either && stock[node] > limit);
            network.price_vertex(
                node, allowed == side::host ? INFINITY : value(kernels[node], launches(node)),
                must ? INFINITY : stock[node] + extra_calls(node, batch));
        }
        for (const graph::edge& edge : d_shape.edges) {
            network.price_crossing(edge.writer, edge.readers,
                                   value(crossing(edge, false), transfer(edge, false)),
                                   value(crossing(edge, true), transfer(edge, true)));
        }
        choice moved = network.inside();
        for (size_t node = 0; node < d_blocks.size(); ++node) {
            if (d_blocks[node].allowed == side::either && is_idle_sink(node)) {
                const std::vector<graph::input>& inputs = d_shape.nodes[node].inputs;
                moved[node] =
                    moved[node] &&
                    std::any_of(inputs.begin(), inputs.end(), [&](const graph::input& each) {
                        const size_t writer = d_shape.edges[each.edge].writer;
                        return moved[writer] && !is_reader(writer);
                    });
            }
            if (is_reader(node) && d_blocks[node].allowed != side::host) {
                const graph::edge& edge = d_shape.edges[d_shape.nodes[node].outputs.front()];
                moved[node] = d_blocks[node].allowed == side::device ||
                              (reading_threads() > 1 &&
                               std::any_of(edge.readers.begin(), edge.readers.end(),
                                           [&](size_t reader) { return moved[reader]; }));
            }
        }
        return moved;
    }

    placing::estimate estimate(const choice& moved) const
    {
        const auto on_device = [&](size_t node) { return moved[node] && !is_reader(node); };
        placing::estimate host;
        price each_item;
        price each_round;
        double more_calls = 0; // With nothing to set the pace, stock's own calls would be full.
        std::vector<bool> follows(d_blocks.size());
        for (const size_t node : d_shape.order) {
            for (const graph::input& input : d_shape.nodes[node].inputs) {
                const size_t writer = d_shape.edges[input.edge].writer;
                follows[node] = follows[node] || follows[writer] || on_device(writer);
            }
            more_calls += follows[node] && !on_device(node) ? extra_calls(node, largest_batch) : 0;
            if (on_device(node)) {
                each_item += kernels[node];
                each_round += launches(node);
            } else {
                host.seconds =
                    std::max(host.seconds, stock[node] / (moved[node] ? reading_threads() : 1));
                host.core_seconds += stock[node];
            }
        }
        for (const graph::edge& edge : d_shape.edges) {
            const bool up = !on_device(edge.writer);
            if (std::any_of(edge.readers.begin(), edge.readers.end(),
                            [&](size_t reader) { return on_device(reader) == up; })) {
                each_item += crossing(edge, up);
                each_round += transfer(edge, up);
            }
        }
        each_round += d_costs.round * (each_round.seconds > 0 ? caution : 0);

        const price fastest = each_item + each_round * (1 / largest_batch);
        const double spacing = std::clamp(4 * each_round.seconds, least_spacing, most_spacing);
        const price paced = each_item + each_round * (1 / batch_after(spacing));
        // A region that waits for slower stock blocks still starts a round after each spacing.
        const double cores_left = d_costs.cores - std::min(each_round.core_seconds / spacing,
                                                           d_costs.cores * most_round_load);
        return { std::max({ host.seconds, fastest.seconds,
                            (host.core_seconds + more_calls + fastest.core_seconds) / d_costs.cores,
                            (host.core_seconds + each_item.core_seconds) / cores_left }),
                 host.core_seconds + paced.core_seconds + (d_stream.paced ? 0 : more_calls) };
    }

    //! Time below what the pace allows is worth nothing.
    double time_of(const placing::estimate& found) const
    {
        return std::max(found.seconds, d_stream.pace > 0 ? safe_load / d_stream.pace : 0);
    }

    double start_seconds(const choice& moved) const
    {
        std::set<size_t> kinds;
        for (size_t node = 0; node < d_blocks.size(); ++node) {
            if (moved[node] && d_blocks[node].allowed == side::either) {
                kinds.insert(d_blocks[node].kind);
            }
        }
        return d_costs.start_seconds + double(kinds.size()) * d_costs.build_seconds;
    }

    std::vector<double> stock;
    std::vector<price> kernels;
    double largest_batch;

private:
    //! Such a sink moves only to spare a download.
    bool is_idle_sink(size_t node) const
    {
        const std::optional<twin_cost>& kind = d_blocks[node].cost;
        return d_shape.nodes[node].outputs.empty() && kind && kind->launches == 0;
    }

    price launches(size_t node) const { return d_merged.launches[node] * caution; }

    //! A stock block beside a region is called in each round, however little that brings it.
    double extra_calls(size_t node, double batch) const
    {
        const block_shape& own = d_blocks[node].shape;
        const double bytes = d_shape.share_of(node) * (own.input_bytes + own.output_bytes);
        return d_costs.scheduler_byte * std::max(call_bytes / batch - bytes, 0.0);
    }

    //! Sources and sinks take large calls beside a region.
    bool has_small_calls(const graph::edge& edge, bool up) const
    {
        const auto is_inner = [&](size_t node) {
            return !d_shape.nodes[node].inputs.empty() && !d_shape.nodes[node].outputs.empty();
        };
        return up ? is_inner(edge.writer)
                  : std::any_of(edge.readers.begin(), edge.readers.end(), is_inner);
    }

    //! For each round. Handing the items to another thread costs about one of stock's calls.
    price transfer(const graph::edge& edge, bool up) const
    {
        return d_merged.transfers[size_t(&edge - d_shape.edges.data())] * caution +
               price{ 0, has_small_calls(edge, up) ? call_bytes * d_costs.scheduler_byte : 0 };
    }

    price crossing(const graph::edge& edge, bool up) const
    {
        const price each_byte =
            (up ? d_costs.upload_byte : d_costs.download_byte) * caution +
            price{ 0, has_small_calls(edge, up) ? scheduling_kept * d_costs.scheduler_byte : 0 };
        return each_byte * edge.width();
    }

    double reading_threads() const
    {
        return d_costs.kernels_use_host ? 1 : std::clamp(std::floor(d_costs.cores / 2), 1.0, 8.0);
    }

    const graph& d_shape;
    const std::vector<placing::block>& d_blocks;
    const placing::job& d_stream;
    const machine_costs& d_costs;
    const merged_prices d_merged;
};

//! The limits on a stage's time that force different sets of blocks to move, a factor of two apart.
std::vector<double> stage_limits(const model& prices, const std::vector<placing::block>& blocks)
{
    std::set<double, std::greater<>> limits{ INFINITY };
    for (size_t node = 0; node < blocks.size(); ++node) {
        if (blocks[node].allowed == side::either && prices.stock[node] > 0) {
            limits.insert(std::exp2(std::ceil(std::log2(prices.stock[node])) - 1));
        }
    }
    return { limits.begin(), std::next(limits.begin(), std::min<ptrdiff_t>(limits.size(), 8)) };
}

} // namespace

placing::placing(const graph& shape, const std::vector<block>& blocks, const job& stream,
                 const machine_costs& costs, const merging& passes)
{
    const model prices(shape, blocks, stream, costs, passes);
    stock_seconds = prices.stock;
    for (size_t node = 0; node < blocks.size(); ++node) {
        moved.push_back(blocks[node].allowed == side::device);
        device_seconds.push_back(prices.kernels[node].seconds);
    }
    after = before = prices.estimate(moved);
    if (stream.length * std::max(prices.time_of(before), before.core_seconds) <
        costs.start_seconds) {
        outcome = verdict::too_short;
        return;
    }

    std::vector<std::pair<choice, estimate>> cuts;
    double least_time = prices.time_of(before);
    for (const double batch : std::set{ prices.batch_after(least_spacing),
                                        prices.batch_after(most_spacing), prices.largest_batch }) {
        for (const double limit : stage_limits(prices, blocks)) {
            for (const double weight_of_time : { 0.0, costs.cores }) {
                choice next = prices.cut(limit, batch, weight_of_time);
                const estimate found = prices.estimate(next);
                // Blocks of unknown cost may need every core that a device on the host would take.
                if (!costs.kernels_use_host || found.core_seconds <= before.core_seconds) {
                    least_time = std::min(least_time, prices.time_of(found));
                    cuts.emplace_back(std::move(next), found);
                }
            }
        }
    }
    const auto rank = [&](const auto& each) {
        return std::pair(prices.time_of(each.second) > least_time * (1 + least_gain / 2),
                         each.second.core_seconds);
    };
    const auto best = std::min_element(
        cuts.begin(), cuts.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

    const bool keeps_up = stream.paced && before.seconds * stream.pace <= safe_load;
    outcome = keeps_up ? verdict::saves_little : verdict::gains_little;
    if (best == cuts.end()) {
        return;
    }
    const double time_saved = prices.time_of(before) - prices.time_of(best->second);
    const double cores_saved = before.core_seconds - best->second.core_seconds;
    const bool faster = time_saved >= least_gain * prices.time_of(before);
    const bool cooler = stream.paced && time_saved >= 0 &&
                        cores_saved >= least_gain * before.core_seconds &&
                        (stream.pace == 0 || cores_saved * stream.pace >= least_cores_saved);
    if (!faster && !cooler) {
        return;
    }
    if (stream.length * (faster ? time_saved : cores_saved) < prices.start_seconds(best->first)) {
        outcome = verdict::too_short;
        return;
    }
    outcome = verdict::gains;
    std::tie(moved, after) = *best;
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/merged_prices.h"

#include <algorithm>
#include <map>
#include <optional>

namespace gr::cldsp {

namespace {

//! The host's time for noting one launch of a batch, or one piece of a pack.
constexpr double lane_seconds = 0.6e-6;

constexpr double print_tolerance = 1e-5;

using block_list = std::vector<placing::block>;

//! One's part of what `count` share, if each adds so many lanes.
void share_out(price& whole, double lanes, size_t count)
{
    const price shared = whole * (1 / double(count)) + price{ lane_seconds, lane_seconds } * lanes;
    whole = shared.seconds < whole.seconds ? shared : whole;
}

twin_cost::part_type part_of(const placing::block& each)
{
    return each.cost && each.allowed != placing::side::host ? each.cost->part : twin_cost::plain;
}

bool is_step(const placing::block& each)
{
    return part_of(each) == twin_cost::step || part_of(each) == twin_cost::rotator;
}

//! The node that feeds an input, if it feeds nothing else.
std::optional<size_t> sole_feeder(const graph& shape, const graph::input& input)
{
    const graph::edge& edge = shape.edges[input.edge];
    return edge.readers.size() == 1 && shape.nodes[edge.writer].outputs.size() == 1
               ? std::optional(edge.writer)
               : std::nullopt;
}

//! Returns which nodes are in a bank.
std::vector<bool> price_banks(const graph& shape, const block_list& blocks,
                              const machine_costs& costs, merged_prices& found)
{
    struct tuner {
        size_t filter;
        std::optional<size_t> mixer;
    };
    std::map<size_t, std::vector<std::vector<tuner>>> by_edge;
    for (size_t node = 0; node < blocks.size(); ++node) {
        const block_shape& own = blocks[node].shape;
        const std::vector<size_t>& outputs = shape.nodes[node].outputs;
        if (part_of(blocks[node]) != twin_cost::tuner || own.taps_print <= 0 || outputs.empty() ||
            shape.edges[outputs.front()].item_size != 2 * sizeof(float)) {
            continue;
        }
        std::optional<size_t> mixer = sole_feeder(shape, shape.nodes[node].inputs.front());
        mixer = mixer && part_of(blocks[*mixer]) == twin_cost::rotator ? mixer : std::nullopt;
        auto& banks = by_edge[shape.nodes[mixer.value_or(node)].inputs.front().edge];
        const auto like = std::find_if(banks.begin(), banks.end(), [&](const auto& bank) {
            const block_shape& other = blocks[bank.front().filter].shape;
            return other.taps == own.taps && other.rate == own.rate &&
                   std::abs(other.taps_print / own.taps_print - 1) < print_tolerance;
        });
        (like != banks.end() ? *like : banks.emplace_back()).push_back({ node, mixer });
    }

    std::vector<bool> served(blocks.size());
    for (const auto& [edge, banks] : by_edge) {
        for (const std::vector<tuner>& bank : banks) {
            const auto count = double(bank.size());
            for (const auto& [filter, mixer] : count > 1 ? bank : std::vector<tuner>()) {
                const placing::block& each = blocks[filter];
                found.kernels[filter] = bank_price(each.shape, each.cost.value(), count, costs) *
                                        (shape.share_of(filter) / count);
                share_out(found.launches[filter], 1, bank.size());
                served[filter] = true;
                if (mixer) {
                    found.kernels[*mixer] = found.launches[*mixer] = {};
                    served[*mixer] = true;
                }
            }
        }
    }
    return served;
}

//! An edge between two steps is never written or read, and its writer has no launch.
void price_chains(const graph& shape, const block_list& blocks, const machine_costs& costs,
                  const std::vector<bool>& served, merged_prices& found)
{
    for (size_t node = 0; node < blocks.size(); ++node) {
        for (const graph::input& input : shape.nodes[node].inputs) {
            const std::optional<size_t> feeder = sole_feeder(shape, input);
            if (!served[node] && is_step(blocks[node]) && feeder && is_step(blocks[*feeder])) {
                const graph::edge& edge = shape.edges[input.edge];
                const price saved = costs.memory_byte * -edge.width();
                found.kernels[node] += saved;
                found.kernels[*feeder] += saved;
                found.launches[*feeder] = {};
            }
        }
    }
}

//! Like nodes at one depth share their launches, and their edges to the host share a transfer.
void price_batches(const graph& shape, const block_list& blocks, const machine_costs& costs,
                   const std::vector<bool>& served, merged_prices& found)
{
    const auto width_of = [&](size_t node) {
        const block_shape& own = blocks[node].shape;
        return shape.share_of(node) * std::max(own.input_bytes, own.output_bytes);
    };
    double widest = 0;
    for (size_t node = 0; node < blocks.size(); ++node) {
        widest = std::max(widest, blocks[node].allowed != placing::side::host ? width_of(node) : 0);
    }
    std::vector<graph::row_member> members;
    for (const size_t node : shape.order) {
        if (blocks[node].cost && blocks[node].allowed != placing::side::host && !served[node]) {
            members.push_back({ node, width_of(node), { blocks[node].kind, 0 } });
        }
    }
    for (const std::vector<size_t>& nodes : shape.rows_of(members, widest)) {
        for (const size_t node : nodes) {
            share_out(found.launches[node], blocks[node].cost.value().launches, nodes.size());
            for (const size_t edge : shape.nodes[node].outputs) {
                share_out(found.transfers[edge] = costs.transfer, 1, nodes.size());
            }
            for (const graph::input& input : shape.nodes[node].inputs) {
                share_out(found.transfers[input.edge] = costs.transfer, 1, nodes.size());
            }
            if (const twin_cost& kind = blocks[node].cost.value();
                kind.method == twin_cost::serial) {
                found.kernels[node] =
                    serial_price(blocks[node].shape, kind, double(nodes.size()), costs) *
                    shape.share_of(node);
            }
            // With a core for each channel, a scan needs no first pass.
            if (costs.kernels_use_host && part_of(blocks[node]) == twin_cost::scan &&
                double(nodes.size()) >= 4 * costs.cores) {
                found.kernels[node] = found.kernels[node] * 0.5;
            }
        }
    }
}

} // namespace

merged_prices::merged_prices(const graph& shape, const block_list& blocks,
                             const machine_costs& costs, const merging& passes)
    : kernels(blocks.size()), launches(blocks.size()), transfers(shape.edges.size(), costs.transfer)
{
    for (size_t node = 0; node < blocks.size(); ++node) {
        if (const std::optional<twin_cost>& kind = blocks[node].cost) {
            launches[node] = costs.launch * kind->launches;
            if (kind->method != twin_cost::reader) {
                kernels[node] =
                    device_price(blocks[node].shape, *kind, costs) * shape.share_of(node);
            }
        }
    }
    const std::vector<bool> served =
        passes.share ? price_banks(shape, blocks, costs, *this) : std::vector<bool>(blocks.size());
    if (passes.fuse) {
        price_chains(shape, blocks, costs, served, *this);
    }
    if (passes.batch) {
        price_batches(shape, blocks, costs, served, *this);
    }
}

} // namespace gr::cldsp

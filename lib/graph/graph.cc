// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/graph.h"

#include "graph/merging.h"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace gr::cldsp {

namespace {

void find_shares(graph& shape)
{
    std::vector<size_t> known;
    const auto note = [&](size_t edge, double share) {
        if (shape.edges[edge].share == 0) {
            shape.edges[edge].share = std::clamp(share, 1e-15, 1e15);
            known.push_back(edge);
        }
    };
    const auto spread_over = [&](const graph::node& block, double input_share) {
        for (const graph::input& each : block.inputs) {
            note(each.edge, input_share);
        }
        for (const size_t each : block.outputs) {
            note(each, input_share * block.rate);
        }
    };
    note(0, 1);
    while (!known.empty()) {
        const graph::edge& next = shape.edges[known.back()];
        known.pop_back();
        spread_over(shape.nodes[next.writer], next.share / shape.nodes[next.writer].rate);
        for (const size_t reader : next.readers) {
            spread_over(shape.nodes[reader], next.share);
        }
    }
}

void find_order(graph& shape)
{
    std::vector<size_t> unplaced_feeds;
    for (const graph::node& block : shape.nodes) {
        if (block.inputs.empty()) {
            shape.order.push_back(unplaced_feeds.size());
        }
        unplaced_feeds.push_back(block.inputs.size());
    }
    for (size_t i = 0; i < shape.order.size(); ++i) {
        for (const size_t each : shape.nodes[shape.order[i]].outputs) {
            for (const size_t reader : shape.edges[each].readers) {
                if (--unplaced_feeds[reader] == 0) {
                    shape.order.push_back(reader);
                }
            }
        }
    }
}

/*!
 * Takes nodes and then edges as the vertices of an undirected graph, and returns a number for each
 * that those on a common cycle share.
 */
std::vector<size_t> group_by_cycles(const graph& shape)
{
    const size_t count = shape.nodes.size() + shape.edges.size();
    std::vector<std::vector<size_t>> neighbours(count);
    for (size_t vertex = shape.nodes.size(); vertex < count; ++vertex) {
        const graph::edge& each = shape.edges[vertex - shape.nodes.size()];
        neighbours[vertex] = each.readers;
        neighbours[vertex].push_back(each.writer);
        for (const size_t end : neighbours[vertex]) {
            neighbours[end].push_back(vertex);
        }
    }

    // Grow a tree. Each connection outside it closes a cycle, whose vertices join the group of the
    // one nearest the root.
    std::vector<size_t> parent(count, count);
    std::vector<size_t> depth(count);
    std::vector<size_t> group(count);
    std::iota(group.begin(), group.end(), 0);
    const auto top_of = [&](size_t vertex) {
        while (group[vertex] != vertex) {
            vertex = group[vertex];
        }
        return vertex;
    };
    std::vector<size_t> reached{ 0 };
    parent[0] = 0;
    for (size_t i = 0; i < reached.size(); ++i) {
        const size_t here = reached[i];
        for (const size_t there : neighbours[here]) {
            if (parent[there] == count) {
                parent[there] = here;
                depth[there] = depth[here] + 1;
                reached.push_back(there);
            } else if (there != parent[here]) {
                for (size_t a = top_of(here), b = top_of(there); a != b; a = top_of(a)) {
                    if (depth[a] < depth[b]) {
                        std::swap(a, b);
                    }
                    group[a] = parent[a];
                }
            }
        }
    }
    std::vector<size_t> tops(count);
    for (size_t vertex = 0; vertex < count; ++vertex) {
        tops[vertex] = top_of(vertex);
    }
    return tops;
}

//! Our nodes on thin edges that look alike and lie side by side. They can be batched.
std::vector<std::vector<size_t>> find_rows(const graph& shape)
{
    double widest = 0;
    for (const graph::edge& each : shape.edges) {
        widest = std::max(widest, each.width());
    }
    std::vector<graph::row_member> members;
    for (size_t index = 0; index < shape.nodes.size(); ++index) {
        if (const graph::node& each = shape.nodes[index];
            shape.ours(index) && !each.inputs.empty()) {
            const graph::edge& input = shape.edges[each.inputs.front().edge];
            members.push_back({ index, input.width(), { each.context, input.item_size } });
        }
    }
    return shape.rows_of(members, widest);
}

void find_regions(graph& shape)
{
    std::vector<std::vector<size_t>> together = find_rows(shape);
    for (const graph::edge& edge : shape.edges) {
        together.emplace_back(edge.readers).push_back(edge.writer);
    }
    boost::disjoint_sets_with_storage<> groups(shape.nodes.size());
    for (const std::vector<size_t>& some : together) {
        std::map<size_t, size_t> first_in_context;
        for (const size_t node : some) {
            if (shape.ours(node)) {
                groups.union_set(
                    node, first_in_context.emplace(shape.nodes[node].context, node).first->second);
            }
        }
    }
    std::map<size_t, size_t> region_of_group;
    for (const size_t node : shape.order) {
        if (shape.ours(node)) {
            const size_t region =
                region_of_group.emplace(groups.find_set(node), shape.regions.size()).first->second;
            shape.regions.resize(region_of_group.size());
            shape.regions[region].push_back(node);
            shape.nodes[node].region = region;
        }
    }
}

} // namespace

size_t graph::add_node(role kind, double rate, size_t context, size_t least_input)
{
    nodes.push_back({ kind, rate > 0 ? rate : 1, context, least_input });
    return nodes.size() - 1;
}

size_t graph::add_edge(size_t writer, size_t item_size, size_t stock_items)
{
    nodes[writer].outputs.push_back(edges.size());
    edges.push_back({ writer, item_size, stock_items });
    return edges.size() - 1;
}

void graph::connect(size_t edge, size_t reader)
{
    nodes[reader].inputs.push_back({ edge, edges[edge].readers.size() });
    edges[edge].readers.push_back(reader);
}

void graph::analyse()
{
    find_shares(*this);
    find_order(*this);
    find_regions(*this);

    const std::vector<size_t> groups = group_by_cycles(*this);
    std::vector<bool> has_ours(groups.size());
    for (size_t index = 0; index < nodes.size(); ++index) {
        has_ours[groups[index]] = has_ours[groups[index]] || ours(index);
    }
    for (size_t index = 0; index < edges.size(); ++index) {
        edge& each = edges[index];
        each.reconvergent = has_ours[groups[nodes.size() + index]];
        each.managed = each.reconvergent || ours(each.writer) ||
                       std::any_of(each.readers.begin(), each.readers.end(),
                                   [this](size_t reader) { return ours(reader); });
    }
}

bool graph::linked(size_t edge, size_t reader) const
{
    const size_t writer = edges[edge].writer;
    return ours(writer) && ours(reader) && nodes[writer].region == nodes[reader].region;
}

bool graph::on_host(size_t edge) const
{
    return !std::all_of(edges[edge].readers.begin(), edges[edge].readers.end(),
                        [&](size_t reader) { return linked(edge, reader); });
}

bool graph::paced() const
{
    return std::any_of(nodes.begin(), nodes.end(), [](const node& each) {
        return each.kind == role::throttle || each.kind == role::hardware;
    });
}

std::vector<std::vector<size_t>> graph::rows_of(const std::vector<row_member>& members,
                                                double widest) const
{
    const std::vector<size_t> depth_of = depths();
    std::map<std::pair<size_t, std::pair<size_t, size_t>>, std::vector<size_t>> alike;
    for (const row_member& each : members) {
        if (each.width <= merging::widest_in_batch * widest) {
            alike[{ depth_of[each.node], each.kind }].push_back(each.node);
        }
    }
    std::vector<std::vector<size_t>> rows;
    for (auto& [key, row] : alike) {
        if (row.size() >= merging::least_batch) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

std::vector<bool> graph::downstream_of(size_t index) const
{
    std::vector<bool> reached(nodes.size());
    for (const size_t each : order) {
        for (const input& from : nodes[each].inputs) {
            const size_t writer = edges[from.edge].writer;
            reached[each] = reached[each] || writer == index || reached[writer];
        }
    }
    return reached;
}

std::vector<size_t> graph::depths() const
{
    std::vector<size_t> found(nodes.size());
    for (const size_t each : order) {
        for (const input& from : nodes[each].inputs) {
            found[each] = std::max(found[each], found[edges[from.edge].writer] + 1);
        }
    }
    return found;
}

double graph::share_of(size_t index) const
{
    const node& block = nodes[index];
    return edges[block.inputs.empty() ? block.outputs.front() : block.inputs.front().edge].share;
}

} // namespace gr::cldsp

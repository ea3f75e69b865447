// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/minimum_cut.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

#include <cmath>

namespace gr::cldsp {

namespace {

using traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::bidirectionalS>;

struct flow_vertex {
    boost::default_color_type tree = boost::white_color;
    long distance = 0;
    traits::edge_descriptor predecessor;
};

struct flow_edge {
    int64_t capacity = 0;
    int64_t residual = 0;
    traits::edge_descriptor reverse{ 0, 0, nullptr };
};

using flow_network =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, flow_vertex, flow_edge>;

} // namespace

void minimum_cut::price_vertex(size_t vertex, double inside, double outside)
{
    d_arcs.push_back(inside > outside ? arc{ vertex, d_given + 1, inside - outside }
                                      : arc{ d_given, vertex, outside - inside });
}

void minimum_cut::price_crossing(size_t from, const std::vector<size_t>& to, double outwards,
                                 double inwards)
{
    // The first extra vertex is outside if any of `to` is, and the second is inside if any is.
    const size_t any_outside = d_vertices++;
    const size_t any_inside = d_vertices++;
    d_arcs.push_back({ from, any_outside, outwards });
    d_arcs.push_back({ any_inside, from, inwards });
    for (const size_t each : to) {
        d_arcs.push_back({ any_outside, each, INFINITY });
        d_arcs.push_back({ each, any_inside, INFINITY });
    }
}

std::vector<bool> minimum_cut::inside() const
{
    // Whole numbers leave no scraps of capacity, which would make a full arc look open.
    double total = std::numeric_limits<double>::min();
    for (const arc& each : d_arcs) {
        total += std::isfinite(each.price) ? each.price : 0;
    }
    flow_network network(d_vertices);
    for (const arc& each : d_arcs) {
        const auto forward = add_edge(each.from, each.to, network).first;
        const auto backward = add_edge(each.to, each.from, network).first;
        network[forward] = { std::llround(std::min(each.price / total, 2.0) * 0x1p44), 0,
                             backward };
        network[backward].reverse = forward;
    }
    boost::boykov_kolmogorov_max_flow(
        network, get(&flow_edge::capacity, network), get(&flow_edge::residual, network),
        get(&flow_edge::reverse, network), get(&flow_vertex::predecessor, network),
        get(&flow_vertex::tree, network), get(&flow_vertex::distance, network),
        get(boost::vertex_index, network), d_given, d_given + 1);

    std::vector<bool> found(d_given);
    for (size_t vertex = 0; vertex < d_given; ++vertex) {
        found[vertex] = network[vertex].tree == boost::black_color;
    }
    return found;
}

} // namespace gr::cldsp

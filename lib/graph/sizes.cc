// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/sizes.h"

#include <algorithm>
#include <cmath>

namespace gr::cldsp {

namespace {

using requests = std::vector<std::optional<sizes::request>>;

//! Blocks' declared rates can be wrong, so no launch is held to less than this.
size_t least_launch_bytes(const graph& shape)
{
    return std::clamp<size_t>((size_t{ 16 } << 20) / shape.edges.size(), 8 << 10, 128 << 10);
}

//! Shared among the reconvergent edges, whose branches may have to run far apart.
constexpr size_t reconvergent_bytes = size_t{ 512 } << 20;

//! The items of which no port has more than `bytes`, and all together no more than 16 times that.
size_t items_within(const std::vector<ops::port_group>& groups, size_t bytes)
{
    size_t largest = 0;
    size_t total = 0;
    for (const ops::port_group& group : groups) {
        largest = std::max(largest, group.item_size);
        total += group.item_size * group.count;
    }
    return largest == 0 ? bytes : std::min(bytes / largest, 16 * bytes / total);
}

//! The widths of the edges that we manage.
struct edge_widths {
    explicit edge_widths(const graph& shape) : paced(shape.paced())
    {
        for (size_t index = 0; index < shape.edges.size(); ++index) {
            if (const graph::edge& each = shape.edges[index]; each.managed) {
                ++count;
                total += each.width();
                widest = std::max(widest, each.width());
                widest_on_host = std::max(widest_on_host, shape.on_host(index) ? each.width() : 0);
            }
        }
    }

    const bool paced;
    double count = 0;
    double total = 0;
    double widest = 0;
    double widest_on_host = 0;
};

/*!
 * Each edge costs launches, transfers and threads to wake, however little it carries. So where a
 * stream is split into many thin ones, or crosses the bus packed, a GPU's batches are up to eight
 * times as long. Other graphs would gain a few per cent at best, and lose more behind a stock
 * source, which is slower to fill a larger ring. They get only `part` of that. Beyond a thousand
 * edges the host's work in each round sets the rate, so there the batches of a flowgraph that
 * nothing paces grow with the edges, as far as their ring can still be page-locked.
 */
double widening(const edge_widths& edges, const opencl::device& target, double part)
{
    if (edges.widest_on_host == 0) {
        return part;
    }
    const bool on_cpu = target.type == opencl::device_type::cpu;
    const double split = widening_for_split(edges.count * edges.widest / edges.total, on_cpu);
    if (on_cpu) {
        return std::max(split, part);
    }
    const double packed = std::min(std::floor(edges.widest / edges.widest_on_host), 4.0);
    const double crowd = edges.paced ? 1 : std::clamp(edges.count / 1024, 1.0, 2.5);
    const double wanted = std::max(crowd * split, part * packed);
    return std::max(std::min(wanted, double(target.global_memory >> 30)), part);
}

//! The batch, in items on edge 0, for the block that is hardest to suit. Infinite if all are fixed.
double batch_for(const graph& shape, const requests& asked)
{
    const edge_widths edges(shape);
    const double device_bytes = 3 * edges.total; // Roughly
    double batch = INFINITY;
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (!asked[node] || asked[node]->max_batch > 0) {
            continue;
        }
        const opencl::device& target = *asked[node]->target;
        // A ring holds one launch more than are in flight, and more rounds must not make it larger.
        const double part = 2.0 / double(asked[node]->rounds_in_flight + 1);
        const double wide = widening(edges, target, part);
        const double alone =
            double(launch_alone(asked[node]->shape, target, 0).inputs) / shape.share_of(node);
        double input_bytes = 0;
        for (const graph::input& each : shape.nodes[node].inputs) {
            input_bytes += shape.edges[each.edge].width();
        }
        const double longest = wide * double(port_bytes(target)) / input_bytes;
        batch = std::min({ batch, std::clamp(longest, part * alone, wide * alone),
                           double(target.global_memory) / 4 / device_bytes });
    }
    return batch;
}

ops::amount launch_for(const graph& shape, size_t node, const sizes::request& asked, double batch)
{
    const ops::stream_shape& op = asked.shape;
    if (asked.max_batch > 0) {
        return op.launch_of(asked.max_batch);
    }
    double widest = 0;
    for (const graph::input& each : shape.nodes[node].inputs) {
        widest = std::max(widest, shape.edges[each.edge].width());
    }
    for (const size_t each : shape.nodes[node].outputs) {
        widest = std::max(widest, shape.edges[each].width());
    }
    const double share = shape.share_of(node);
    const double least = std::min(double(least_launch_bytes(shape)) / widest * share,
                                  double(launch_alone(op, *asked.target, 0).inputs));
    const auto inputs = size_t(std::llround(std::max(batch * share, least)));
    return op.launch_of(
        std::min(std::max(inputs, op.efficient_inputs) + op.frame - 1, op.most_inputs));
}

//! A setter may lower a decimation, and the launches must not be scraps then.
ops::amount with_room_to_spare(ops::amount launch, const ops::stream_shape& shape,
                               size_t least_bytes)
{
    if (shape.inputs.size() == 1 && shape.outputs.size() == 1 && shape.output_frame == 1 &&
        shape.decimation > shape.interpolation) {
        const ops::port_group& out = shape.outputs.front();
        const size_t frame = out.item_size <= shape.inputs.front().item_size ? shape.frame : 0;
        const size_t wanted = std::max(least_bytes / out.item_size, frame) / out.count;
        launch.outputs = std::max(launch.outputs, std::min(launch.inputs, wanted));
    }
    return launch;
}

} // namespace

size_t port_bytes(const opencl::device& target)
{
    if (target.discrete()) {
        return size_t{ 16 } << 20;
    }
    return target.type == opencl::device_type::cpu ? size_t{ 4 } << 20 : size_t{ 2 } << 20;
}

double widening_for_split(double thinness, bool on_cpu)
{
    const double halves = std::floor(thinness / 2);
    return on_cpu       ? std::min(halves / 16, 2.0) // Longer batches would leave its cache.
           : halves > 1 ? std::min(halves, 8.0)
                        : 0;
}

ops::amount launch_alone(const ops::stream_shape& shape, const opencl::device& target,
                         size_t max_batch)
{
    if (max_batch > 0) {
        return shape.launch_of(max_batch);
    }
    const size_t bytes = port_bytes(target);
    const size_t outputs =
        std::max<size_t>(items_within(shape.outputs, bytes) / shape.output_frame, 1) *
        shape.output_frame;
    size_t inputs = items_within(shape.inputs, bytes);
    if (shape.most_outputs(inputs) > outputs) {
        inputs = outputs * shape.decimation / shape.interpolation;
    }
    return shape.launch_of(std::min(std::max(inputs, shape.efficient_inputs), shape.most_inputs));
}

sizes::sizes(const graph& shape, const requests& asked, const std::vector<size_t>& limits,
             double scale)
    : launches(shape.nodes.size()), marks(shape.edges.size())
{
    const double batch = scale * batch_for(shape, asked);
    scalable = std::isfinite(batch);
    size_t usual_bytes = 0;
    double longest_lag = 0; // Of any one node, in items on edge 0
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (!asked[node]) {
            continue;
        }
        const sizes::request& each = *asked[node];
        const ops::amount launch = launch_for(shape, node, each, batch);
        launches[node] = shape.nodes[node].outputs.empty()
                             ? launch
                             : with_room_to_spare(launch, each.shape, least_launch_bytes(shape));
        usual_bytes = std::max(usual_bytes, each.max_batch == 0 ? port_bytes(*each.target) : 0);
        longest_lag = std::max(longest_lag, double(each.shape.history + each.shape.frame) /
                                                shape.share_of(node));

        // The stock block at the other end works on one launch while the others are in flight.
        // A thin edge keeps stock's size, unless a setter could make a whole frame come out at
        // once.
        const auto make_room = [&](size_t edge, size_t items) {
            const double usual =
                each.max_batch > 0 ? double(items) : batch * shape.edges[edge].share;
            const bool thin = 2 * std::max(usual, double(each.shape.frame)) <=
                              double(shape.edges[edge].stock_items);
            marks[edge] = std::max(marks[edge], thin ? 0 : (each.rounds_in_flight + 1) * items);
        };
        for (const graph::input& input : shape.nodes[node].inputs) {
            make_room(input.edge, launch.inputs);
        }
        for (const size_t output : shape.nodes[node].outputs) {
            make_room(output, launches[node].outputs);
        }
    }

    const auto reconvergent =
        size_t(std::count_if(shape.edges.begin(), shape.edges.end(),
                             [](const graph::edge& each) { return each.reconvergent; }));
    for (size_t index = 0; index < shape.edges.size(); ++index) {
        const graph::edge& edge = shape.edges[index];
        if (edge.reconvergent) {
            const size_t bytes = std::min(2 * usual_bytes, reconvergent_bytes / reconvergent);
            const size_t most_items = reconvergent_bytes / edge.item_size;
            marks[index] =
                std::max({ marks[index], size_t(scale * double(bytes)) / edge.item_size,
                           size_t(std::min(2 * longest_lag * edge.share, double(most_items))) });
        }
        marks[index] = std::max(std::min(marks[index], limits[index]), edge.stock_items);
    }
}

} // namespace gr::cldsp

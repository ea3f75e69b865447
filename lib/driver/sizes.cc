// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/sizes.h"

#include "driver/driver.h"
#include "ops/workspace.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace gr::cldsp {

namespace {

//! Blocks' declared rates can be wrong, so no launch is held to less than this.
constexpr size_t least_launch_bytes = size_t{ 128 } << 10;

//! Shared among the edges of loops, whose branches may have to run far apart.
constexpr size_t loop_bytes = size_t{ 512 } << 20;

constexpr double long_chain = 12; //!< Edges

double bytes_a_flow(const graph::edge& edge) { return edge.share * double(edge.item_size); }

//! Whether its items cross the bus, as they do unless all at its ends share a context.
bool crosses(const scan& found, const graph::edge& edge)
{
    const driver* const writer = found.drivers[edge.writer];
    return writer == nullptr ||
           std::any_of(edge.readers.begin(), edge.readers.end(), [&](size_t reader) {
               return found.drivers[reader] == nullptr ||
                      &found.drivers[reader]->context() != &writer->context();
           });
}

/*!
 * Each edge costs launches, transfers and threads to wake, however little it carries. So where a
 * stream is split into many thin ones, or crosses the bus packed, batches are up to eight times as
 * long, and in a long chain twice. Other graphs would gain a few per cent at best, and lose more
 * behind a stock source, which is slower to fill a larger ring.
 */
double widening(const scan& found, const opencl::device& target)
{
    double edges = 0;
    double total = 0;
    double thickest = 0;
    double thickest_crossing = 0;
    size_t levels = 0;
    for (const graph::edge& each : found.shape.edges) {
        if (each.paced) {
            ++edges;
            levels = std::max(levels, each.level);
            total += bytes_a_flow(each);
            thickest = std::max(thickest, bytes_a_flow(each));
            if (crosses(found, each)) {
                thickest_crossing = std::max(thickest_crossing, bytes_a_flow(each));
            }
        }
    }
    if (target.type == opencl::device_type::cpu || thickest_crossing == 0) {
        return 1;
    }
    const auto gibibytes = double(target.global_memory >> 30);
    const bool twice = std::min(edges, double(levels)) >= long_chain;
    const double wanted =
        std::max({ std::floor(edges * thickest / total / 2),
                   std::min(std::floor(thickest / thickest_crossing), 4.0), twice ? 2.0 : 1.0 });
    return std::clamp(std::min(wanted, gibibytes), 1.0, 8.0);
}

//! The batch, as flow, that suits the block that is hardest to suit. Infinite if all are fixed.
double batch_for(const scan& found)
{
    const graph& shape = found.shape;
    double bytes = 0; // On the device, roughly
    for (const graph::edge& each : shape.edges) {
        bytes += each.paced ? 3 * bytes_a_flow(each) : 0;
    }
    std::map<cl_device_id, double> widenings;
    double batch = INFINITY;
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (const driver* ours = found.drivers[node]; ours != nullptr && ours->max_batch() == 0) {
            const opencl::device& target = ours->context().device();
            double& wide = widenings[target.id];
            wide = wide > 0 ? wide : widening(found, target);
            const double alone =
                double(ops::workspace::choose_capacity(ours->shape(), target, 0).inputs) /
                shape.share_of(node);
            double input_bytes = 0;
            for (const graph::input& each : shape.nodes[node].inputs) {
                input_bytes += bytes_a_flow(shape.edges[each.edge]);
            }
            const double widest = wide * double(ops::workspace::port_bytes(target)) / input_bytes;
            batch = std::min({ batch, std::clamp(widest, alone, wide * alone),
                               double(target.global_memory) / 4 / bytes });
        }
    }
    return batch;
}

ops::amount launch_for(const scan& found, size_t node, double batch,
                       const std::vector<ops::amount>& upstream)
{
    const driver& ours = *found.drivers[node];
    const ops::stream_shape shape = ours.shape();
    if (ours.max_batch() > 0) {
        return shape.launch_of(ours.max_batch());
    }
    const size_t alone = ops::workspace::choose_capacity(shape, ours.context().device(), 0).inputs;
    const double share = found.shape.share_of(node);
    double thickest = 0;
    for (const graph::input& each : found.shape.nodes[node].inputs) {
        thickest = std::max(thickest, bytes_a_flow(found.shape.edges[each.edge]));
    }
    for (const size_t each : found.shape.nodes[node].outputs) {
        thickest = std::max(thickest, bytes_a_flow(found.shape.edges[each]));
    }
    const double least = std::min(double(least_launch_bytes) / thickest * share, double(alone));
    auto inputs = size_t(std::llround(std::max(batch * share, least)));
    for (const graph::input& each : found.shape.nodes[node].inputs) {
        // A writer's launch, which is rounded up too, and the part of a frame left from the last.
        if (const size_t given = upstream[found.shape.edges[each.edge].writer].outputs;
            given > 0 && given < 2 * inputs) {
            inputs = std::max(inputs, given + (given % shape.frame > 0 ? shape.frame - 1 : 0));
        }
    }
    // Rounded up to whole frames, or each batch would leave a scrap for another launch.
    const size_t wanted = std::max(inputs, shape.efficient_inputs) + shape.frame - 1;
    return shape.launch_of(std::min(wanted, shape.most_inputs));
}

//! A setter may lower a decimation, and the launches must not be scraps then.
ops::amount with_room_to_spare(ops::amount launch, const ops::stream_shape& shape)
{
    if (shape.inputs.size() == 1 && shape.outputs.size() == 1 && shape.output_frame == 1 &&
        shape.decimation > shape.interpolation) {
        const ops::port_group& out = shape.outputs.front();
        const size_t frame = out.item_size <= shape.inputs.front().item_size ? shape.frame : 0;
        const size_t wanted = std::max(least_launch_bytes / out.item_size, frame) / out.count;
        launch.outputs = std::max(launch.outputs, std::min(launch.inputs, wanted));
    }
    return launch;
}

} // namespace

sizes::sizes(const scan& found, double scale)
{
    const graph& shape = found.shape;
    const double batch = scale * batch_for(found);
    scalable = std::isfinite(batch);
    size_t port_bytes = 0;
    launches.resize(shape.nodes.size());
    for (const size_t node : shape.order) {
        const driver* const ours = found.drivers[node];
        launches[node] = ours != nullptr ? launch_for(found, node, batch, launches) : ops::amount{};
        if (ours != nullptr && !shape.nodes[node].outputs.empty()) {
            launches[node] = with_room_to_spare(launches[node], ours->shape());
        }
        if (ours != nullptr && ours->max_batch() == 0) {
            port_bytes = std::max(port_bytes, ops::workspace::port_bytes(ours->context().device()));
        }
    }
    const auto loop_edges =
        size_t(std::count_if(shape.edges.begin(), shape.edges.end(),
                             [](const graph::edge& each) { return each.on_loop; }));

    for (size_t index = 0; index < shape.edges.size(); ++index) {
        const graph::edge& edge = shape.edges[index];
        // Two launches, so that the writer makes one while the reader takes the other.
        size_t window = 2 * launches[edge.writer].outputs;
        for (const size_t reader : edge.readers) {
            window = std::max(window, 2 * launches[reader].inputs);
        }
        if (edge.on_loop) {
            const double bytes = scale * double(std::min(2 * port_bytes, loop_bytes / loop_edges));
            window = std::max(window, size_t(bytes) / edge.item_size);
        }
        const driver* const writer = found.drivers[edge.writer];
        const size_t step = writer != nullptr ? writer->least_launch().outputs : 0;
        const size_t limit = found.made_small(index) ? 0
                             : writer != nullptr     ? writer->ring_limit(found.port(index))
                                                     : window;
        window = edge.paced ? std::max(std::min(window, limit), 2 * step) : 0;
        // With room for one more step, the scheduler goes on calling a writer whose window is full.
        rings.push_back(window > edge.stock_items ? window + step + 1 : edge.stock_items + 1);
        windows.push_back(std::max(window, edge.stock_items));
    }
}

} // namespace gr::cldsp

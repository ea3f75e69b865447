// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/array_stage.h"

#include "graph/sizes.h"
#include "runtime/contexts.h"
#include "runtime/result_memory.h"

#include <cmath>

namespace gr::cldsp {

namespace {

constexpr double smallest_scale = 1.0 / 256;

//! A chain has no forks, so no reader can fall behind another.
constexpr size_t no_high_water = SIZE_MAX / 4;

} // namespace

port_arrays::port_arrays(std::vector<size_t> item_sizes)
    : d_item_sizes(std::move(item_sizes)), d_arrays(d_item_sizes.size())
{
}

void* port_arrays::at(size_t port, size_t item) const
{
    return static_cast<char*>(d_arrays[port].data.get()) + item * d_item_sizes[port];
}

size_t port_arrays::longest() const
{
    size_t most = 0;
    for (const pipeline::array& each : d_arrays) {
        most = std::max(most, each.items);
    }
    return most;
}

void port_arrays::clear()
{
    for (pipeline::array& each : d_arrays) {
        each.items = 0;
    }
}

void port_arrays::make_room(size_t items)
{
    if (items > room()) {
        resize(longest() + std::max(items, longest() / 2));
    }
}

void port_arrays::resize(size_t capacity)
{
    d_capacity = std::min(d_capacity, capacity);
    for (size_t port = 0; port < d_arrays.size(); ++port) {
        size_t bytes = 0;
        if (__builtin_mul_overflow(capacity, d_item_sizes[port], &bytes) || bytes > PTRDIFF_MAX) {
            throw std::bad_alloc();
        }
        void* const moved = resize_result(d_arrays[port].data.get(), bytes);
        std::ignore = d_arrays[port].data.release();
        d_arrays[port].data = { moved, free_result };
    }
    d_capacity = capacity;
}

std::vector<pipeline::array> port_arrays::release()
{
    // The heap would serve an array of the same size from fresh pages if this one had shrunk.
    if (longest() == 0 || room() > longest() / 8) {
        resize(longest());
    }
    d_capacity = 0;
    return std::exchange(d_arrays, std::vector<pipeline::array>(d_arrays.size()));
}

array_stage::array_stage(std::vector<runner*> members, std::vector<port_sizes> ports)
    : d_members(std::move(members)), d_ports(std::move(ports))
{
    bool scalable = false;
    for (double scale = 1; !d_pipeline; scale /= 2) {
        try {
            build(scale, scalable);
        } catch (const std::exception&) { // Drivers have many ways to say that memory is short.
            for (runner* each : d_members) {
                each->ops().shrink();
            }
            if (!scalable || scale <= smallest_scale) {
                throw;
            }
        }
    }
}

array_stage::~array_stage()
{
    d_pipeline.reset();
    for (runner* each : d_members) {
        each->ops().shrink();
    }
}

//! The arrays stand in the graph as a stock source and a stock sink.
void array_stage::build(double scale, bool& scalable)
{
    graph shape;
    std::vector<std::optional<sizes::request>> requests;
    std::vector<device_pipeline::edge> edges;
    for (runner* each : d_members) {
        const ops::stream_shape op = each->shape();
        const opencl::context& where = each->ops().context();
        shape.add_node(graph::role::ours, double(op.interpolation) / double(op.decimation));
        requests.emplace_back(sizes::request{ op, &where.device(), each->ops().max_batch(),
                                              device_pipeline::rounds_in_flight(where) });
    }
    const auto add_host = [&] {
        requests.emplace_back();
        return shape.add_node(graph::role::stock);
    };
    for (size_t port = 0; port < d_ports.front().inputs.size(); ++port) {
        shape.connect(shape.add_edge(add_host(), d_ports.front().inputs[port], 0), 0);
        edges.push_back({ {}, { { 0, port } } });
        edges.back().pageable = true;
    }
    for (size_t place = 0; place < d_members.size(); ++place) {
        const bool last = place + 1 == d_members.size();
        for (size_t port = 0; port < d_ports[place].outputs.size(); ++port) {
            const size_t edge = shape.add_edge(place, d_ports[place].outputs[port], 0);
            shape.connect(edge, last ? add_host() : place + 1);
            edges.push_back({ device_pipeline::endpoint{ place, port }, {}, last });
            edges.back().pageable = last;
            if (!last) {
                edges.back().readers.push_back({ place + 1, port });
            }
        }
    }
    shape.analyse();

    const sizes chosen(shape, requests, std::vector(edges.size(), SIZE_MAX), scale);
    scalable = chosen.scalable;
    std::vector<device_pipeline::member> nodes;
    for (size_t place = 0; place < d_members.size(); ++place) {
        nodes.push_back({ &d_members[place]->ops(), d_members[place], chosen.launches[place] });
    }
    d_offers.assign(edges.size(), { nullptr, 0, false, no_high_water });
    d_pipeline =
        std::make_unique<device_pipeline>(std::move(nodes), std::move(edges), merging_passes());
}

size_t array_stage::likely_outputs(size_t items) const
{
    auto count = double(items);
    for (const runner* each : d_members) {
        const ops::stream_shape op = each->shape();
        count = (count + double(op.frame)) * double(op.interpolation) / double(op.decimation) *
                    (op.variable_rate ? 1.001 : 1) +
                double(op.least_outputs());
    }
    return size_t(std::min(std::ceil(count), double(SIZE_MAX / 4)));
}

void array_stage::drain()
{
    while (d_pipeline->in_flight() > 0) {
        d_pipeline->collect();
    }
}

//! `before` has the count of each edge when the call began.
void array_stage::offer(const std::vector<const void*>& inputs, size_t items,
                        const std::vector<uint64_t>& before, const port_arrays& outputs)
{
    const auto left = [&](size_t edge) { return items - (d_pipeline->count(edge) - before[edge]); };
    for (size_t port = 0; port < inputs.size(); ++port) {
        const size_t done = items - left(port);
        d_offers[port].memory = static_cast<char*>(const_cast<void*>(inputs[port])) +
                                done * d_ports.front().inputs[port];
        d_offers[port].items = items - done;
        d_offers[port].behind = done;
    }
    const size_t ports = d_ports.back().outputs.size();
    for (size_t port = 0; port < ports; ++port) {
        device_pipeline::offer& room = d_offers[d_offers.size() - ports + port];
        room.memory = outputs.at(port, outputs.items(port));
        room.items = inputs.empty() ? left(0) : outputs.room();
    }
}

void array_stage::run(const std::vector<const void*>& inputs, size_t items, port_arrays& outputs)
{
    const size_t first_output = d_offers.size() - d_ports.back().outputs.size();
    const size_t least = d_members.back()->shape().least_outputs();
    std::vector<uint64_t> before(d_offers.size());
    for (size_t edge = 0; edge < before.size(); ++edge) {
        before[edge] = d_pipeline->count(edge);
    }
    std::vector<uint64_t> counted = before;

    outputs.make_room(likely_outputs(items));
    for (bool moves = true; moves;) {
        if (outputs.room() < least) {
            drain(); // Downloads are on their way to the arrays that will move.
            outputs.make_room(2 * least);
        }
        while (!d_pipeline->ready()) {
            d_pipeline->collect();
        }
        offer(inputs, items, before, outputs);
        const std::lock_guard held(d_pipeline->lock());
        const device_pipeline::outlook next = d_pipeline->plan(d_offers);
        d_has_ended |= !next.ended.empty();
        moves = next.moves;
        if (moves) {
            d_pipeline->submit(d_offers);
        }
        for (size_t edge = first_output; edge < counted.size(); ++edge) {
            const uint64_t now = d_pipeline->count(edge);
            outputs.add_items(edge - first_output, now - std::exchange(counted[edge], now));
        }
    }
    drain();
    for (size_t port = 0; port < inputs.size() && !d_has_ended; ++port) {
        if (d_pipeline->count(port) - before[port] != items) {
            throw std::runtime_error("cldsp.pipeline: a block has stopped taking its inputs");
        }
    }
}

} // namespace gr::cldsp

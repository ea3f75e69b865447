// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/takeover.h"

#include "ops/port_buffers.h"
#include "runtime/execution.h"
#include "runtime/substitution.h"

#include <numeric>

namespace gr::cldsp {

namespace {

//! When the shorter input of a join ends, the scheduler drops what does not fill a SIMD vector. A
//! restart shifts those vectors, so the join would lose items that it keeps in a whole run.
void keep_tail_of_join(const gr::endpoint& input)
{
    const gr::block_sptr block = gr::cast_to_block_sptr(input.block());
    if (input.port() > 0 && block && !block->output_multiple_set()) {
        block->set_alignment(1);
    }
}

} // namespace

takeover::takeover(const execution& owner, const std::vector<size_t>& members,
                   const std::vector<connection>& connections,
                   const device_pipeline::result& delivered, const std::string& reason)
    : d_graph(gr::make_top_block(takeover_flowgraph)),
      d_bridges(std::make_shared<bridge_set>(owner.runner_of(members.front()).owner())),
      d_restarts(members.size()),
      d_firsts(connections.size())
{
    std::vector<std::vector<size_t>> outputs(members.size()); // The connections of its streams
    std::vector<runner*> twins;
    twins.reserve(members.size());
    for (const size_t node : members) {
        twins.push_back(&owner.runner_of(node));
    }
    for (size_t index = 0; index < connections.size(); ++index) {
        if (connections[index].ends.writer && connections[index].edge != no_stream) {
            outputs[connections[index].ends.writer->member].push_back(index);
        }
    }
    for (size_t place = members.size(); place-- > 0;) {
        const ops::stream_shape shape = twins[place]->shape();
        const uint64_t used = delivered.used.empty() ? 0 : delivered.used[place];
        uint64_t made = 0;
        uint64_t lost = 0;
        for (const size_t index : outputs[place]) {
            const uint64_t count = delivered.counts.empty() ? 0 : delivered.counts[index];
            const uint64_t wanted = std::min(count, first_wanted(owner, connections[index]));
            d_firsts[index] = wanted;
            if (shape.route.gives(connections[index].ends.writer.value().port)) {
                made = count;
                lost = std::max(lost, count - wanted);
            }
        }
        restart& begins = d_restarts[place] = outputs[place].empty()
                                                  ? restart{ used, used }
                                                  : restart_of(shape, used, made, made - lost);
        for (const size_t index : outputs[place]) {
            if (shape.route.gives(connections[index].ends.writer.value().port)) {
                d_firsts[index] = begins.output;
            }
        }
        // Inputs that have been idle may have given fewer items than were used.
        begins.behind.resize(ops::port_count(shape.inputs));
        for (size_t port = 0; port < begins.behind.size() && used > 0; ++port) {
            const uint64_t taken = std::max(delivered.taken[place][port], used - begins.input);
            begins.behind[port] =
                shape.route.input == ops::routing::all ? 0 : used - std::min(used, taken);
        }
    }

    for (size_t index = 0; index < connections.size(); ++index) {
        if (connections[index].edge != no_stream) {
            wire(owner, twins, connections[index], d_firsts[index], reason);
        }
    }
    for (size_t place = 0; place < twins.size(); ++place) {
        const std::shared_ptr<substitution> stock = twins[place]->stands_for();
        if (stock->twin().front().get() == &twins[place]->owner()) {
            wire_inside(*stock, d_restarts[place].input);
            twins[place]->hand_over(*stock->members().front(), d_restarts[place].input);
        }
        if (outputs[place].empty()) {
            d_sinks.push_back(stock->members().front());
        }
    }
    const boost::this_thread::disable_interruption uninterrupted;
    d_graph->start();
}

takeover::~takeover()
{
    const boost::this_thread::disable_interruption uninterrupted;
    d_bridges->interrupt();
    d_graph->stop();
    d_graph->wait();
}

bool takeover::wake_bridges() const
{
    return d_bridges->wake() || std::any_of(d_sinks.begin(), d_sinks.end(), [](const auto& each) {
               return !scheduler::has_finished(*each);
           });
}

//! An op has `made` outputs of the inputs that it has `used`, and those from `wanted` on are lost.
takeover::restart takeover::restart_of(const ops::stream_shape& shape, uint64_t used, uint64_t made,
                                       uint64_t wanted)
{
    if (shape.shift != 0) { // Stock's block will insert or drop its items once more.
        const uint64_t first =
            wanted - std::min<uint64_t>(wanted, std::max<int64_t>(shape.shift, 0));
        return { first, std::min(used, first + uint64_t(std::max<int64_t>(-shape.shift, 0))),
                 first };
    }
    // A period is the fewest inputs that give a whole number of outputs.
    const uint64_t inputs =
        std::lcm(shape.frame, shape.decimation / std::gcd(shape.decimation, shape.interpolation));
    const uint64_t outputs = shape.usual_outputs(inputs);
    if (shape.variable_rate && inputs > 1 && outputs > 1) { // Its period may be far too long.
        const uint64_t first = used - std::min(used, (made - wanted) * inputs / outputs);
        return { first, first, wanted };
    }
    // Stock's block begins at the start of a period. Unless the rate has changed, counts tell
    // where.
    const uint64_t even = used / inputs * outputs;
    const uint64_t whole = even <= made + outputs && made <= even + outputs ? even : made;
    const uint64_t periods = std::min({ ops::divide_up(whole - std::min(whole, wanted), outputs),
                                        whole / outputs, used / inputs });
    const uint64_t first = (used / inputs - periods) * inputs;
    return { first, first, whole - periods * outputs };
}

//! The first item of an edge that one of its readers lacks.
uint64_t takeover::first_wanted(const execution& owner, const connection& each) const
{
    uint64_t first =
        each.ends.to_host ? owner.found().streams[each.edge].buffer->nitems_written() : UINT64_MAX;
    for (const device_pipeline::endpoint reader : each.ends.readers) {
        const restart& begins = d_restarts[reader.member];
        first = std::min(first, begins.needed - begins.behind[reader.port]);
    }
    return first;
}

void takeover::wire(const execution& owner, const std::vector<runner*>& twins,
                    const connection& each, uint64_t first, const std::string& reason)
{
    const scheduler::stream& ring = owner.found().streams[each.edge];
    const auto stock_of = [&](device_pipeline::endpoint end) {
        return twins[end.member]->stands_for();
    };
    const std::optional<device_pipeline::endpoint>& writer = each.ends.writer;
    if (writer && stock_of(*writer)->twin().back().get() != &twins[writer->member]->owner()) {
        return; // The edge lies within a twin that is a chain.
    }

    gr::endpoint source;
    if (writer) {
        source = stock_of(*writer)->writer_of_output(int(writer->port));
    } else {
        const uint64_t wanted = first_wanted(owner, each);
        first = std::max(wanted, ring.oldest_item(each.readers));
        d_lost_items += first - wanted;
        source = { d_bridges->inlet(ring, each.readers,
                                    twins[each.ends.readers.front().member]->owner()),
                   0 };
    }
    d_bridges->start_counts_at(source, first);

    if (each.ends.to_host) {
        const runner& twin = *twins[writer->member];
        d_graph->connect(source.block(), source.port(),
                         d_bridges->outlet(ring, twin.owner(), twin.has_ended(), reason), 0);
    }
    for (const device_pipeline::endpoint reader : each.ends.readers) {
        gr::endpoint from = source;
        const restart& begins = d_restarts[reader.member];
        if (const uint64_t count = begins.input - begins.behind[reader.port]; count != first) {
            from = { make_count_matcher(ring.buffer->get_sizeof_item()), 0 };
            d_graph->connect(source.block(), source.port(), from.block(), 0);
            d_bridges->start_counts_at(from, count);
        }
        for (const gr::endpoint& to : stock_of(reader)->readers_of_input(int(reader.port))) {
            d_graph->connect(from.block(), from.port(), to.block(), to.port());
            keep_tail_of_join(to);
        }
    }
}

//! Tags keep their places within a hierarchical block only if its inner counts follow its rates.
void takeover::wire_inside(const substitution& stock, uint64_t inputs)
{
    const gr::edge_vector_t edges = stock.inner_edges();
    const std::function<double(const gr::basic_block_sptr&)> outputs_of = [&](const auto& block) {
        const auto feed = std::find_if(edges.begin(), edges.end(), [&](const gr::edge& each) {
            return each.dst() == gr::endpoint(block, 0);
        });
        return (feed == edges.end() ? double(inputs) : outputs_of(feed->src().block())) *
               gr::cast_to_block_sptr(block)->relative_rate();
    };
    for (const gr::edge& each : edges) {
        d_graph->connect(each.src().block(), each.src().port(), each.dst().block(),
                         each.dst().port());
        if (!stock.output_at(each.src())) {
            d_bridges->start_counts_at(each.src(), std::llround(outputs_of(each.src().block())));
        }
    }
}

} // namespace gr::cldsp

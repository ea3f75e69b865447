// SPDX-License-Identifier: GPL-3.0-or-later
// Puts each part of a flowgraph to the placing pass, and words its verdict.
#include "placing/plan.h"

#include "placing/calibration.h"
#include "runtime/contexts.h"
#include "runtime/failures.h"
#include "runtime/preferences.h"
#include "runtime/runner.h"
#include "scheduler/topology.h"

#include <gnuradio/blocks/throttle.h>

#include <set>

namespace gr::cldsp {

namespace {

//! A sound card does not tell its rate.
constexpr double usual_audio_rate = 48000;

bool can_move(const plan::node& each) { return each.notes.offer && each.objection.empty(); }

//! Outputs for each input. For a hierarchical block, that is the product along its first inputs.
double rate_of(const plan::node& each)
{
    if (each.members.size() == 1 || each.outputs == 0) {
        return each.inputs > 0 ? scheduler::rate_of(*each.members.front()) : 1;
    }
    const gr::edge_vector_t inner = each.notes.offer->stock->inner_edges();
    double rate = 1;
    for (gr::basic_block_sptr block = each.notes.offer->stock->writer_of_output(0).block();
         block;) {
        rate *= scheduler::rate_of(*gr::cast_to_block_sptr(block));
        const auto feed = std::find_if(inner.begin(), inner.end(), [&](const gr::edge& one) {
            return one.dst() == gr::endpoint(block, 0);
        });
        block = feed != inner.end() ? feed->src().block() : nullptr;
    }
    return rate;
}

block_shape shape_in(const graph& shape, size_t index, const plan::node& each)
{
    const graph::node& place = shape.nodes[index];
    const gr::block& first = *each.members.front();
    block_shape found{ 0, 0, place.rate, double(first.history()), double(first.output_multiple()) };
    for (const graph::input& input : place.inputs) {
        found.input_bytes += double(shape.edges[input.edge].item_size);
    }
    for (const size_t edge : place.outputs) {
        found.output_bytes += double(shape.edges[edge].item_size) * place.rate;
    }
    if (each.notes.offer && each.notes.offer->taps > 0) {
        found.taps = each.notes.offer->taps;
        found.taps_print = each.notes.offer->taps_print;
    }
    return found;
}

std::string reason_to_stay(const placing& found)
{
    switch (found.outcome) {
    case placing::verdict::too_short:
        return "the job is too short to repay the start of a device";
    case placing::verdict::saves_little:
        return "stock keeps up, and a device would save little of the cores";
    case placing::verdict::gains_little:
        return "a device would hardly speed the flowgraph up";
    default:
        return "it would gain too little to repay its launches and transfers";
    }
}

} // namespace

bool plan::keeps_state(const node& each)
{
    // What a stock block has been told in messages is known to it alone.
    return each.notes.offer->cost.keeps_state || !message_inputs(*each.members.front()).empty();
}

//! The context of a block that is on that device already, so that new twins are linked with it.
std::shared_ptr<opencl::context> plan::context_to_join(const twin_device& device) const
{
    for (const node& each : nodes) {
        const std::vector<gr::block_sptr> twin =
            can_move(each) ? each.notes.offer->stock->twin() : std::vector<gr::block_sptr>();
        runner* const ours = twin.empty() ? each.by_name : runner::of(*twin.front());
        if (ours != nullptr && device.accepts(ours->ops().context())) {
            return ours->ops().context().shared_from_this();
        }
    }
    return nullptr;
}

graph plan::shape_of(const part& whole) const
{
    graph shape;
    std::map<size_t, size_t> places;
    for (const size_t index : whole.nodes) {
        places[index] = shape.add_node(scheduler::stock_role_of(*nodes[index].members.front()),
                                       rate_of(nodes[index]));
    }
    std::map<std::pair<size_t, int>, size_t> edges;
    for (const size_t index : whole.streams) {
        const stream& each = streams[index];
        const auto [found, is_new] =
            edges.emplace(std::pair(each.writer, each.output), edges.size());
        if (is_new) {
            shape.add_edge(places[each.writer], each.item_size, 0);
        }
        shape.connect(found->second, places[each.reader]);
    }
    shape.analyse();
    return shape;
}

//! The slowest of the blocks with a pace sets it, and the first stream to end ends the others.
placing::job plan::job_of(const part& whole, const graph& shape) const
{
    placing::job found;
    double told = INFINITY;
    double assumed = INFINITY;
    for (size_t place = 0; place < whole.nodes.size(); ++place) {
        const node& each = nodes[whole.nodes[place]];
        gr::block& block = *each.members.front();
        const double share = shape.share_of(place);
        found.length = std::min(found.length, each.notes.length / share);
        if (shape.nodes[place].kind == graph::role::stock) {
            continue;
        }
        found.paced = true;
        const auto* const throttle = dynamic_cast<gr::blocks::throttle*>(&block);
        if (const double pace = throttle != nullptr ? throttle->sample_rate() : each.notes.pace;
            pace > 0) {
            told = std::min(told, pace / share);
        } else if (scheduler::is_sound_card(block)) {
            assumed = std::min(assumed, usual_audio_rate / share);
        }
    }
    found.pace = std::isfinite(told) ? told : std::isfinite(assumed) ? assumed : 0;
    return found;
}

void plan::decide(part& whole)
{
    std::vector<twin_device*> devices;
    for (const size_t index : whole.nodes) {
        node& each = nodes[index];
        each.moved = false;
        each.device = each.by_name != nullptr ? each.by_name->ops().context().device().name : "";
        each.reason = each.by_name != nullptr ? "it is ours already"
                      : each.notes.offer      ? each.objection
                                              : each.notes.no_twin;
        if (!can_move(each)) {
            continue;
        }
        if (std::count(devices.begin(), devices.end(), each.notes.offer->device.get()) == 0) {
            devices.push_back(each.notes.offer->device.get());
        }
        // Some stock blocks, such as interleave, learn their rates only from their ports.
        if (each.members.size() == 1 && !each.notes.offer->stock->has_run()) {
            each.members.front()->check_topology(each.inputs, each.outputs);
        }
    }
    for (twin_device* const device : devices) {
        try {
            decide(whole, *device);
        } catch (const device_error& error) {
            for (const size_t index : whole.nodes) {
                if (node& each = nodes[index];
                    can_move(each) && each.notes.offer->device.get() == device) {
                    if (each.notes.offer->stock->required()) {
                        throw;
                    }
                    each.reason = each.objection = first_line(error.what());
                }
            }
        }
    }
}

void plan::decide(part& whole, twin_device& device)
{
    const graph shape = shape_of(whole);
    const std::shared_ptr<opencl::context> joined = context_to_join(device);
    std::vector<placing::block> blocks;
    std::map<std::string, size_t> kinds;
    size_t reference = 0;
    for (size_t place = 0; place < whole.nodes.size(); ++place) {
        const node& each = nodes[whole.nodes[place]];
        placing::block& next =
            blocks.emplace_back(placing::block{ {}, shape_in(shape, place, each) });
        if (each.notes.offer) {
            next.cost = each.notes.offer->cost;
            next.kind = kinds.emplace(each.notes.offer->kind, kinds.size()).first->second;
        }
        if (can_move(each) && each.notes.offer->device.get() == &device) {
            const substitution& stock = *each.notes.offer->stock;
            const bool is_bound = stock.has_run() && !stock.twin().empty() && keeps_state(each);
            next.allowed = d_moves_all || is_bound ? placing::side::device : placing::side::either;
        } else if (each.by_name != nullptr && &each.by_name->ops().context() == joined.get()) {
            next.allowed = placing::side::device;
        }
        const auto rank = [&](size_t one) {
            return std::pair(shape.nodes[one].inputs.empty(), shape.share_of(one));
        };
        reference = rank(place) > rank(reference) ? place : reference;
    }

    // If even a device that costs nothing would gain too little, no driver is loaded.
    const placing::job job = job_of(whole, shape);
    placing found(shape, blocks, job, ideal_costs(), merging_passes());
    const bool is_measured =
        !d_moves_all &&
        (std::count(found.moved.begin(), found.moved.end(), true) > 0 || !setting("costs").empty());
    if (is_measured) {
        machine_costs costs = device.costs(joined);
        costs.start_seconds = joined ? 0 : costs.start_seconds;
        found = placing(shape, blocks, job, costs, merging_passes());
    }
    const bool any_moves = std::count(found.moved.begin(), found.moved.end(), true) > 0;
    const std::string name = !any_moves ? ""
                             : joined   ? joined->device().name
                                        : device.target().name;

    const double scale = 1 / shape.share_of(reference);
    whole.reference = whole.nodes[reference];
    whole.job = { job.paced, job.pace / scale, job.length / scale };
    whole.before = { found.before.seconds * scale, found.before.core_seconds * scale };
    whole.after = { found.after.seconds * scale, found.after.core_seconds * scale };
    for (size_t place = 0; place < whole.nodes.size(); ++place) {
        node& each = nodes[whole.nodes[place]];
        if (!can_move(each) || each.notes.offer->device.get() != &device) {
            continue;
        }
        const twin_offer& offer = *each.notes.offer;
        const bool reads = offer.cost.method == twin_cost::reader;
        each.moved = found.moved[place];
        each.device = each.moved && !reads ? name : "";
        each.reason = !each.moved             ? reason_to_stay(found)
                      : !offer.remark.empty() ? offer.remark
                      : reads                 ? "its twin reads on several threads"
                                              : "it has a twin";
        each.stock_seconds = found.stock_seconds[place] * scale;
        if (is_measured && !reads) {
            each.device_seconds = found.device_seconds[place] * scale;
        }
    }
}

} // namespace gr::cldsp

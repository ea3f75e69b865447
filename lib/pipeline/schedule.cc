// SPDX-License-Identifier: GPL-3.0-or-later
// How many items each member takes and makes in a round.
//
// A forward pass finds what each could do if there were room for all its outputs. A backward pass
// cuts that down to what its readers can use. So items seldom wait between two members, and a
// reader can work in its writer's buffer. They wait only for a reader that is held up, or that lags
// behind another reader, as they would in stock's ring.
#include "pipeline/pipeline.h"

namespace gr::cldsp {

namespace {

//! Work cannot be merged while items wait within a unit, or while a bank's tuners are out of step.
//! So neither happens until it has stood still for this long.
constexpr std::chrono::milliseconds standstill{ 20 };

size_t less_or_zero(size_t value, size_t less) { return value - std::min(value, less); }

} // namespace

device_pipeline::outlook device_pipeline::plan(const std::vector<offer>& offers)
{
    outlook found;
    d_planned = clock::now();
    for (const stage& work : d_stages) {
        if (work.bank) {
            work.bank->update();
        }
    }
    for (size_t index = 0; index < d_members.size(); ++index) {
        if (member_state& each = d_members[index]; !each.ended && is_abandoned(each, offers)) {
            each.ended = true;
            found.ended.push_back(index);
        }
    }
    // A join may count on a writer that another of its readers holds back. Then nothing would
    // move, unless that reader and those after it run ahead.
    if (size_launches(offers, false, found) && !found.moves) {
        size_launches(offers, true, found);
    }
    for (size_t index = 0; index < d_members.size(); ++index) {
        if (member_state& each = d_members[index]; !each.ended && is_exhausted(each, offers)) {
            each.ended = true;
            found.ended.push_back(index);
        }
    }
    return found;
}

//! Returns whether any member expects to launch.
bool device_pipeline::size_launches(const std::vector<offer>& offers, bool run_ahead,
                                    outlook& found)
{
    for (size_t index = 0; index < d_edges.size(); ++index) {
        edge_state& each = d_edges[index];
        each.possible = each.writer ? 0 : std::min(offers[index].items, each.capacity);
        each.planned = 0;
    }
    d_runs_ahead = run_ahead;
    std::vector<size_t> full_sizes(d_members.size(), SIZE_MAX);
    for (const size_t index : d_order) {
        if (member_state& each = d_members[index]; !each.ended && find_supply(each, offers)) {
            full_sizes[index] = each.size.inputs;
        }
    }

    bool expected = false;
    std::optional<demand> on_bank;
    for (auto next = d_order.rbegin(); next != d_order.rend(); ++next) {
        const size_t index = *next;
        member_state& each = d_members[index];
        if (const stage& work = d_stages[each.stage]; work.bank && index == work.members.back()) {
            on_bank = demand_on_bank(work, offers);
        }
        if (each.ended) {
            continue;
        }
        fit_to_demand(each,
                      is_served(each) && on_bank ? *on_bank : demand_of_readers(each, offers));
        each.held_up |= run_ahead;
        const ops::stream_shape& shape = each.ops->shape();
        bool has_its_inputs = true;
        for (size_t port = 0; port < each.ports.size(); ++port) {
            has_its_inputs &= !shape.route.takes(port) ||
                              each.ops->d_held[port].size() >= shape.history + shape.frame;
        }
        expected |= each.size.inputs > 0;
        found.moves |= (each.size.inputs > 0 && has_its_inputs) ||
                       (each.size.outputs > 0 &&
                        (each.size.inputs == 0 || each.ops->op().has_pending_output()));
        found.full |= full_sizes[index] == each.size.inputs;
    }
    for (size_t index = 0; index < d_edges.size(); ++index) {
        if (edge_state& each = d_edges[index]; !each.writer) {
            const demand asked = demand_on(index, offers[index]);
            each.planned = std::min({ each.possible, asked.wanted, asked.limit });
            found.moves |= each.planned > 0;
        }
    }
    return expected;
}

//! Returns whether the launch would be so large that more input could add little to it.
bool device_pipeline::find_supply(member_state& each, const std::vector<offer>& offers)
{
    const node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();
    const ops::amount capacity = ops.d_op.capacity;
    const stage& work = d_stages[each.stage];
    const size_t most = std::min(capacity.inputs,
                                 is_served(each) ? work.bank->most_inputs() : ops.watchdog_limit());

    each.available = shape.inputs.empty() ? most : SIZE_MAX;
    for (size_t port = 0; port < each.ports.size(); ++port) {
        if (!shape.route.takes(port)) {
            continue;
        }
        if (shape.route.input == port) { // It owes nothing from the time when it was idle.
            each.ports[port].discarding = 0;
        }
        const size_t there = ops.d_held[port].size() + d_edges[each.input_edges[port]].possible;
        each.available = std::min(each.available, each.ports[port].discarding > 0 ? 0 : there);
    }
    const size_t usable = less_or_zero(each.available, shape.history);
    const size_t room =
        std::min(capacity.outputs, std::max(each.hooks->output_limit(), shape.least_outputs()));
    each.size = each.available < shape.history ? ops::amount{}
                                               : ops.op().fit({ std::min(usable, most), room });
    for_outputs_in_use(each, [&](size_t index) { d_edges[index].possible = each.size.outputs; });
    const bool closed =
        std::any_of(each.input_edges.begin(), each.input_edges.end(),
                    [&](size_t index) { return !d_edges[index].writer && offers[index].closed; });
    return each.size.inputs > 0 &&
           (closed || 2 * each.size.inputs >= most || usable >= each.size.inputs + shape.frame);
}

//! What the keenest reader of an edge wants in this round, and what the slowest can bear.
device_pipeline::demand device_pipeline::demand_on(size_t index, const offer& host) const
{
    const edge_state& edge = d_edges[index];
    demand found;
    if (edge.to_host) {
        found = { host.items, host.items, host.items < edge.possible };
    }
    for (const auto [member, port] : edge.readers) {
        const member_state& reader = d_members[member];
        if (reader.ended) { // What it would have taken is dropped, until is_abandoned() says so.
            found.wanted = std::max(found.wanted, edge.writer ? edge.slack + 1 : 0);
            continue;
        }
        const size_t history = reader.ops->shape().history;
        const size_t held = reader.ops->d_held[port].size();
        const size_t discarding =
            std::min(reader.ports[port].discarding, reader.ops->d_op.capacity.inputs);
        const size_t wanted = reader.wanted + discarding;
        const bool may_wait =
            !edge.inner || d_runs_ahead ||
            d_planned - d_stages[reader.stage].units[reader.unit].last_launch > standstill;
        const size_t slack = reader.held_up && edge.writer && may_wait
                                 ? std::max(wanted, history) + edge.slack + host.lag
                                 : 0;
        found.wanted = std::max(found.wanted, less_or_zero(std::max(wanted, slack), held));
        found.limit =
            std::min(found.limit, less_or_zero(std::max(wanted, history) + host.high_water, held));
        found.held_up |= reader.held_up;
    }
    return found;
}

device_pipeline::demand device_pipeline::demand_of_readers(const member_state& each,
                                                           const std::vector<offer>& offers) const
{
    demand asked;
    for_outputs_in_use(each, [&](size_t index) { asked.add(demand_on(index, offers[index])); });
    return asked;
}

//! Whether a member is a filter whose work a bank is doing.
bool device_pipeline::is_served(const member_state& each) const
{
    const stage& work = d_stages[each.stage];
    return work.bank && work.bank->serves(each.unit) &&
           work.units[each.unit].members.back() == each.ops->d_place;
}

//! The filters that a bank serves keep in step, as the outputs of one op do. If they stand still,
//! one may be waiting for another to run ahead, so each then goes by its own readers.
std::optional<device_pipeline::demand>
device_pipeline::demand_on_bank(const stage& work, const std::vector<offer>& offers) const
{
    demand asked;
    bool moves = false;
    for (const unit& tuner : work.units) {
        if (const member_state& each = d_members[tuner.members.back()];
            !each.ended && is_served(each)) {
            asked.add(demand_of_readers(each, offers));
            asked.add({ 0, std::max<size_t>(each.hooks->output_limit(), 1) });
            moves |= d_planned - tuner.last_launch <= standstill;
        }
    }
    return moves || asked.limit > 0 ? std::optional(asked) : std::nullopt;
}

void device_pipeline::fit_to_demand(member_state& each, demand asked)
{
    const ops::stream_shape& shape = each.ops->shape();
    // An op that makes several outputs at once must be let past the exact number that is wanted.
    const size_t least = shape.least_outputs();
    const size_t allowed =
        std::min(asked.limit, asked.wanted > 0 ? shape.with_headroom(asked.wanted) + least - 1 : 0);
    const bool cut = allowed < each.size.outputs;
    each.held_up = (cut && (asked.held_up || allowed == asked.limit)) ||
                   (each.ports.size() > 1 && each.size.inputs == 0);
    if (cut) {
        each.size =
            allowed < least ? ops::amount{} : each.ops->op().fit({ each.size.inputs, allowed });
    }
    for_outputs_in_use(each, [&](size_t index) { d_edges[index].planned = each.size.outputs; });
    // Less than a frame is taken all the same, since the ring may be too small ever to hold one.
    each.wanted = each.size.inputs > 0                           ? shape.history + each.size.inputs
                  : each.available < shape.history + shape.frame ? each.available
                                                                 : 0;
}

//! As in GNU Radio, a member ends when a reader that has ended leaves it no room...
bool device_pipeline::is_abandoned(const member_state& each, const std::vector<offer>& offers) const
{
    return std::any_of(each.output_edges.begin(), each.output_edges.end(), [&](size_t index) {
        if (index == none) {
            return false;
        }
        const edge_state& edge = d_edges[index];
        const auto left_behind = [&](endpoint reader) {
            const member_state& other = d_members[reader.member];
            return other.ended && edge.count - other.taken[reader.port] > edge.slack;
        };
        return (edge.to_host && offers[index].closed &&
                offers[index].items < each.ops->shape().least_outputs()) ||
               std::any_of(edge.readers.begin(), edge.readers.end(), left_behind);
    });
}

//! ...or when an input that has ended leaves it nothing to do, or when its op says so.
bool device_pipeline::is_exhausted(const member_state& each, const std::vector<offer>& offers) const
{
    const ops::stream_shape& shape = each.ops->shape();
    for (size_t port = 0; port < each.ports.size() && !each.ops->op().has_pending_output();
         ++port) {
        const size_t index = each.input_edges[port];
        const edge_state& edge = d_edges[index];
        const bool closed =
            edge.writer ? d_members[edge.writer->member].ended : offers[index].closed;
        const size_t left = each.ops->d_held[port].size() + (edge.writer ? 0 : offers[index].items);
        if (closed && edge.planned == 0 && left < shape.history + shape.frame &&
            shape.route.takes(port)) {
            return true;
        }
    }
    return each.ops->op().has_finished();
}

} // namespace gr::cldsp

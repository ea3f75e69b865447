// SPDX-License-Identifier: GPL-3.0-or-later
// One stage's part of a round. All its members are prepared, then all are enqueued, and then all
// are concluded.
#include "pipeline/pipeline.h"

#include "ops/port_buffers.h"

namespace gr::cldsp {

void device_pipeline::run_stage(stage& work, const std::vector<offer>& offers)
{
    for (const size_t index : work.members) {
        prepare(d_members[index], offers);
    }
    next_step(work.kind == stage_plan::batch ? work.units.size() : 1);
    if (work.bank) {
        enqueue_bank(work, offers);
    }
    for (size_t place = 0; place < work.units.size(); ++place) {
        unit& each = work.units[place];
        if (work.bank && work.bank->serves(place)) {
            continue;
        }
        if (work.kind == stage_plan::batch) {
            d_batcher.next_lane(&each.batched);
        }
        const bool fused = enqueue_fused(each, offers);
        each.fused = fused ? unsigned(each.members.size()) : 1;
        each.shared = 1;
        for (const size_t index : each.members) {
            if (member_state& one = d_members[index]; one.current && !fused) {
                enqueue(one, offers);
            }
        }
    }
    read_summaries(work);
    next_step();
    for (const size_t index : work.members) {
        if (member_state& each = d_members[index]; each.current) {
            conclude(each);
            send_outputs(each, offers);
        }
    }
}

void device_pipeline::next_step(size_t lanes)
{
    if (d_kernels.recorder() != nullptr) {
        d_batcher.next_step(lanes);
    }
}

//! Settles the size of a member's launch. Its outputs count as made, unless a summary says less.
void device_pipeline::prepare(member_state& each, const std::vector<offer>& offers)
{
    each.current.reset();
    if (each.ended) {
        each.size = {};
        return;
    }
    node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();

    // A gate upstream may have let through less than was planned.
    size_t offered = each.size.inputs;
    bool arrived = false;
    for (size_t port = 0; port < each.ports.size(); ++port) {
        const size_t index = each.input_edges[port];
        const edge_state& edge = d_edges[index];
        const size_t there = ops.d_held[port].size() + edge.fresh;
        launch::port& state = each.ports[port];
        state.next = int64_t(edge.count + shape.history) - int64_t(there);
        state.waiting = there - std::min(there, shape.history);
        state.backlog =
            state.waiting +
            (edge.writer ? 0 : offers[index].items + offers[index].withheld - edge.fresh);
        offered = shape.route.takes(port) ? std::min(offered, state.waiting) : offered;
        arrived |= edge.fresh > 0;
    }
    if (!arrived && each.size.empty()) {
        return;
    }
    launch& next = each.current.emplace(*this, each.ports, each.made, offered);
    offered = offered > 0 ? std::min(each.hooks->before_launch(next), offered) : 0;
    if (offered < each.size.inputs || shape.burst > 0) { // Its tags may have told it more.
        each.size = ops.op().fit({ offered, each.size.outputs });
    }
    each.places = ops.op().tag_places();
    count_outputs(each);
}

void device_pipeline::count_outputs(const member_state& each)
{
    for_outputs_in_use(each, [&](size_t index) {
        edge_state& edge = d_edges[index];
        edge.count = edge.count - edge.fresh + each.size.outputs;
        edge.fresh = each.size.outputs;
    });
}

void device_pipeline::place_outputs(const member_state& each,
                                    const std::vector<ops::strided_view>& made)
{
    for (size_t port = 0; port < each.output_edges.size(); ++port) {
        if (const size_t index = each.output_edges[port]; index != none) {
            d_edges[index].place = ops::port_of(made, port);
        }
    }
}

void device_pipeline::enqueue(member_state& each, const std::vector<offer>& offers)
{
    if (each.ops->shape().passes_through) {
        pass_through(each, offers);
        return;
    }
    const ops::job work{ gather_inputs(each, offers), output_views(each, offers), each.size };
    place_outputs(each, work.outputs);
    if (!each.size.empty()) {
        each.ops->op().run(work);
        each.summary = each.ops->op().summarise(each.size);
    }
}

//! An output is its input wherever that lies, unless it has to be gathered or downloaded.
void device_pipeline::pass_through(member_state& each, const std::vector<offer>& offers)
{
    const ops::routing& route = each.ops->shape().route;
    const std::vector<ops::strided_view> own = input_views(each);
    const size_t inputs = each.size.inputs;
    d_copies.clear();
    for (size_t port = 0; port < each.ports.size(); ++port) {
        const size_t index = each.input_edges[port];
        const edge_state& edge = d_edges[index];
        ops::delay_line& held = each.ops->d_held[port];
        ops::strided_view view = ops::port_of(own, port);
        if (!route.takes(port)) {
            size_t& owed = each.ports[port].discarding;
            // Nothing is dropped while the chosen input is silent: this one may be about to take
            // over.
            const size_t dropped =
                inputs > 0 ? std::min(owed + inputs, held.size() + edge.fresh) : 0;
            held.step(edge.place, edge.fresh, view, 0, dropped, d_copies);
            owed = owed + inputs - dropped;
            continue;
        }
        const size_t output = route.output == ops::routing::all ? port : route.output;
        const size_t next = each.size.outputs > 0 ? each.output_edges[output] : none;
        bool gathers = next != none && !route.zeros;
        if (gathers && !is_downloaded(next)) {
            const bool borrows =
                held.size() == 0 && edge.place.offset(0) % d_edges[next].item_size == 0;
            view = borrows ? edge.place : view;
            gathers = !borrows && !find_in_ring(index, held.size(), offers, view);
        }
        step_line(each, port, view, gathers ? inputs : 0);
        if (next != none) {
            const size_t size = d_edges[next].item_size;
            d_edges[next].place = { view.memory, size, 1, each.size.outputs,
                                    view.offset(0) / size };
        }
    }
    d_copier->run(d_copies);
    if (route.zeros && inputs > 0) {
        each.ops->op().run({ own, own, each.size });
    }
}

//! Brings each input's history and new items together, and keeps what later launches will need.
std::vector<ops::strided_view> device_pipeline::gather_inputs(member_state& each,
                                                              const std::vector<offer>& offers)
{
    node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();
    const size_t needed = each.size.empty() ? 0 : shape.history + each.size.inputs;
    const bool may_borrow = needed > 0 && !shape.needs_own_inputs && shape.padding == 0;

    std::vector<ops::strided_view> given = input_views(each);
    d_copies.clear();
    size_t first_port = 0;
    for (ops::strided_view& group : given) {
        // The op reads its writer's buffer if that has all these ports in order, and nothing waits.
        const size_t first_edge = each.input_edges[first_port];
        const ops::strided_view& first = d_edges[first_edge].place;
        bool borrows = may_borrow;
        for (size_t i = 0; i < group.count && borrows; ++i) {
            const edge_state& edge = d_edges[each.input_edges[first_port + i]];
            borrows = ops.d_held[first_port + i].size() == 0 && edge.place.memory == first.memory &&
                      edge.place.first == i * first.pitch && (edge.writer || !is_thin(edge));
        }
        // The readers of a writer's further ports cannot, and a batch must not lose this one.
        if (const std::optional<endpoint>& writer = d_edges[first_edge].writer;
            borrows && writer && d_stages[each.stage].kind == stage_plan::batch) {
            borrows = d_members[writer->member].output_edges.size() <= group.count ||
                      d_stages[d_members[writer->member].stage].kind == stage_plan::batch;
        }
        if (borrows) {
            group = { first.memory, group.item_size, group.count, first.pitch };
        } else if (may_borrow && group.count == 1) {
            borrows = find_in_ring(first_edge, ops.d_held[first_port].size(), offers, group);
        }
        for (size_t i = 0; i < group.count; ++i) {
            step_line(each, first_port + i, ops::port_of({ group }, i), borrows ? 0 : needed);
        }
        first_port += group.count;
    }
    d_copier->run(d_copies);
    return given;
}

void device_pipeline::step_line(member_state& each, size_t port, const ops::strided_view& input,
                                size_t needed)
{
    const edge_state& edge = d_edges[each.input_edges[port]];
    ops::delay_line& held = each.ops->d_held[port];
    held.step(edge.place, edge.fresh, input, needed, each.size.inputs, d_copies);

    size_t& discarding = each.ports[port].discarding;
    const size_t dropped = std::min(discarding, held.size());
    held.drop_oldest(dropped);
    discarding -= dropped;
}

//! One kernel serves if each member takes just what the one before makes. Returns whether it did.
bool device_pipeline::enqueue_fused(unit& work, const std::vector<offer>& offers)
{
    if (!work.chain || !work.chain->ready()) {
        return false;
    }
    for (const size_t index : work.members) {
        const member_state& each = d_members[index];
        for (size_t port = 0; port < each.ports.size(); ++port) {
            const edge_state& edge = d_edges[each.input_edges[port]];
            if (!each.current || each.size.empty() || each.ops->shape().route.zeros ||
                (edge.inner &&
                 (each.ops->d_held[port].size() > 0 || edge.fresh != each.size.inputs))) {
                return false;
            }
        }
    }

    std::vector<ops::strided_view> leaves;
    ops::job of_host;
    const member_state& last = d_members[work.members.back()];
    const std::vector<ops::strided_view> made = output_views(last, offers);
    for (size_t place = 0; place < work.members.size(); ++place) {
        member_state& each = d_members[work.members[place]];
        if (place == work.chain->host()) {
            const bool loads_steps = d_edges[each.input_edges.front()].inner;
            of_host = { loads_steps ? input_views(each) : gather_inputs(each, offers),
                        &each == &last ? made : output_views(each, offers), each.size };
        } else {
            gather_leaves(each, offers, leaves);
        }
    }
    work.chain->run(leaves, made.front(), last.size.outputs, of_host);
    place_outputs(last, made);
    return true;
}

//! A fused step reads each input wherever that lies.
void device_pipeline::gather_leaves(member_state& each, const std::vector<offer>& offers,
                                    std::vector<ops::strided_view>& leaves)
{
    const ops::stream_shape& shape = each.ops->shape();
    const size_t needed = shape.history + each.size.inputs;
    d_copies.clear();
    for (size_t port = 0; port < each.ports.size(); ++port) {
        const edge_state& edge = d_edges[each.input_edges[port]];
        if (edge.inner) {
            continue;
        }
        const size_t held = each.ops->d_held[port].size();
        ops::strided_view leaf = edge.place;
        const bool found = (held == 0 && leaf.first % shape.frame == 0) ||
                           find_in_ring(each.input_edges[port], held, offers, leaf);
        if (!found) {
            leaf = ops::port_of(input_views(each), port);
        }
        step_line(each, port, leaf, found ? 0 : needed);
        leaf.pitch = needed;
        leaves.push_back(leaf);
    }
    d_copier->run(d_copies);
}

void device_pipeline::enqueue_bank(stage& work, const std::vector<offer>& offers)
{
    tuner_bank& bank = *work.bank;
    const size_t input = d_members[work.members.front()].input_edges.front();
    const edge_state& edge = d_edges[input];
    std::vector<ops::amount> launches;
    for (const unit& each : work.units) {
        launches.push_back(d_members[each.members.back()].size);
    }
    for (size_t place = 0; place < work.units.size(); ++place) {
        if (d_members[work.units[place].members.front()].ended ||
            d_members[work.units[place].members.back()].ended) {
            bank.retire(place);
        }
    }
    const std::optional<ops::amount> size = bank.choose(launches, edge.fresh);
    if (!size) {
        return;
    }

    const ops::stream_shape& shape = bank.shape();
    const size_t item_size = shape.inputs.front().item_size;
    const size_t needed = bank.served() > 0 && !size->empty() ? shape.history + size->inputs : 0;
    if (shared_buffer& memory = d_buffers[work.bank_input.buffer];
        needed * item_size > memory.bytes) {
        allocate(memory, (shape.history + d_members[work.members.back()].ops->capacity().inputs) *
                             item_size);
    }
    ops::strided_view given{ &buffer_of(work.bank_input), item_size, 1, needed };
    const bool found = needed > 0 && find_in_ring(input, bank.held().size(), offers, given);
    d_copies.clear();
    bank.held().step(edge.place, edge.fresh, given, found ? 0 : needed, size->inputs, d_copies);
    d_copier->run(d_copies);
    if (needed > 0) {
        const ops::strided_view rows{ &work.bank_outputs, sizeof(ops::complex), work.units.size(),
                                      work.bank_outputs.size() / work.units.size() /
                                          sizeof(ops::complex) };
        bank.run({ { given }, { rows }, *size });
    }

    for (size_t place = 0; place < work.units.size(); ++place) {
        for (const size_t index : bank.serves(place) ? work.units[place].members : unit().members) {
            member_state& each = d_members[index];
            each.ops->d_held.front().skip(d_edges[each.input_edges.front()].fresh,
                                          each.size.inputs);
            work.units[place].shared = unsigned(bank.served());
            place_outputs(
                each, views_in(each.output_buffers, each.ops->shape().outputs, each.output_items));
        }
    }
}

void device_pipeline::conclude(member_state& each)
{
    node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();
    if (each.summary && each.summary->decides_count) {
        catch_up();
        wait_for_summary(each.summary_arrival);
        each.size.outputs = std::exchange(each.summary, {}).value().read(each.summary_bytes);
        count_outputs(each);
    }
    const ops::amount size = each.size;
    if (!size.empty()) {
        ops.op().advance(size);
        ops.d_last_inputs = size.inputs;
        ops.d_has_new_settings &= size.outputs == 0;
        ++d_rounds.back().outcome.launches;
        if (unit& own = d_stages[each.stage].units[each.unit]; own.members.back() == ops.d_place) {
            own.last_launch = d_planned;
        }
        pass_on_tags(each);
    }
    ops.d_used += size.inputs;
    each.made += size.outputs;

    // Items that wait for their turn count as not taken, but the start of a frame is.
    const uint64_t before = each.taken.empty() ? 0 : each.taken.front();
    for (size_t port = 0; port < each.ports.size(); ++port) {
        const size_t held = ops.d_held[port].size();
        const size_t waiting = held >= shape.history + shape.frame ? held - shape.history : 0;
        const uint64_t count = d_edges[each.input_edges[port]].count;
        each.taken[port] = std::max(each.taken[port], count - std::min<uint64_t>(count, waiting));
    }
    const uint64_t items = each.taken.empty() ? size.outputs : each.taken.front() - before;
    ops.d_items += items;
    ops.d_stats.calls += items > 0 || size.outputs > 0 ? 1 : 0;
}

} // namespace gr::cldsp

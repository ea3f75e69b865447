// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/region.h"

#include "opencl/spares.h"
#include "runtime/contexts.h"
#include "runtime/execution.h"
#include "runtime/failures.h"
#include "runtime/substitution.h"

#include <iostream>
#include <map>
#include <thread>

namespace gr::cldsp {

namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

// Each round has a fixed cost, and some drivers spin a core while they wait. So small rounds are
// spaced out, by four times that cost but within these seconds.
constexpr double least_gather_time = 0.004;
constexpr double most_gather_time = 0.04;

//! A round also wakes a thread for each edge to the host. This much spacing is allowed for each.
constexpr double gather_time_an_edge = 0.0001;
constexpr double most_gather_time_for_edges = 0.01;

//! After gathering has brought nothing, it is left out for this many times as long.
constexpr int eager_spell = 25;

//! That spell ends if inputs have come during so many rounds in a row, and so wait for none.
constexpr int most_overtaken_rounds = 8;

//! Nobody wakes the leader when a reader ends, or when it is time for the pacer to look.
constexpr microseconds shortest_sleep = 200us;
constexpr microseconds longest_sleep = 20ms;

//! A source would wake the leader for every packet, so after so many it goes by the clock.
constexpr int most_wakings = 4;

template <class Duration>
microseconds in_microseconds(Duration time)
{
    return std::chrono::ceil<microseconds>(time);
}

//! It asks for no more than a stock neighbour can give, whose steps may be half of stock's ring.
bool is_much_of(size_t items, size_t high_water, size_t stock_items)
{
    return items > 0 &&
           items >= std::max(high_water / 3, (high_water - std::min(high_water, stock_items)) / 2);
}

} // namespace

region::region(execution& owner, std::vector<size_t> members, const sizes& chosen, bool last_try)
    : d_owner(owner),
      d_members(std::move(members)),
      d_absent(d_members.size()),
      d_running(d_members.size()),
      d_gather_time(in_microseconds(std::chrono::duration<double>(least_gather_time)))
{
    find_connections(chosen);
    std::vector<device_pipeline::member> nodes;
    for (size_t place = 0; place < d_members.size(); ++place) {
        nodes.push_back({ &member(place).ops(), &member(place), chosen.launches[d_members[place]],
                          member(place).resumed() });
    }
    std::vector<device_pipeline::edge> edges;
    for (const connection& each : d_connections) {
        edges.push_back(each.ends);
        if (each.edge != no_stream && (each.ends.to_host || !each.ends.writer) &&
            stream_of(each).managed != nullptr) {
            edges.back().ring = { const_cast<char*>(stream_of(each).managed->base()),
                                  stream_of(each).managed->bytes() };
        }
    }
    d_offers.resize(edges.size());
    try {
        d_pipeline =
            std::make_unique<device_pipeline>(std::move(nodes), std::move(edges), merging_passes());
    } catch (const std::exception& error) {
        if (!last_try || !survives_failure()) {
            throw;
        }
        d_first_error = error.what();
        return;
    }
    if (!d_pipeline->fallback_reason().empty()) {
        leader().warn(d_pipeline->fallback_reason());
    }
}

runner& region::member(size_t place) const { return d_owner.runner_of(d_members[place]); }

const scheduler::stream& region::stream_of(const connection& each) const
{
    return d_owner.found().streams[each.edge];
}

void region::find_connections(const sizes& chosen)
{
    const graph& shape = d_owner.found().shape;
    std::map<size_t, size_t> known;
    const auto connection_for = [&](size_t edge) -> connection& {
        const auto [found, is_new] = known.emplace(edge, d_connections.size());
        return is_new ? d_connections.emplace_back(connection{ {}, edge })
                      : d_connections[found->second];
    };
    for (size_t place = 0; place < d_members.size(); ++place) {
        const graph::node& node = shape.nodes[d_members[place]];
        for (size_t port = 0; port < node.inputs.size(); ++port) {
            connection& from = connection_for(node.inputs[port].edge);
            from.ends.readers.push_back({ place, port });
            from.readers.push_back(node.inputs[port].reader);
        }
        for (size_t port = 0; port < node.outputs.size(); ++port) {
            const size_t edge = node.outputs[port];
            connection_for(edge).ends = { device_pipeline::endpoint{ place, port },
                                          {},
                                          shape.on_host(edge),
                                          shape.edges[edge].stock_items,
                                          (chosen.marks[edge] + 1) / 2 };
        }
        if (node.outputs.empty() && !member(place).shape().outputs.empty()) { // It has results.
            const size_t bytes = chosen.launches[d_members[place]].outputs *
                                 member(place).shape().outputs.front().item_size;
            connection& results = d_connections.emplace_back(
                connection{ { device_pipeline::endpoint{ place, 0 }, {}, true }, no_stream });
            results.results.resize(device_pipeline::rounds_in_flight(leader().ops().context()),
                                   std::vector<char>(bytes));
        }
    }
}

void region::run(size_t index)
{
    runner& self = d_owner.runner_of(index);
    if (--d_absent == 0) {
        wake();
    }
    // Messages that were sent before the start have been handled once a block's thread is here.
    while (&self == &leader() ? d_absent > 0 : !self.has_ended()) {
        scheduler::sleep_until_woken(self.owner(), 1s);
        self.handle_messages();
    }
    if (&self == &leader()) {
        lead();
    }
}

void region::lead()
{
    d_last_progress = clock::now();
    if (!d_pipeline) {
        fail(d_first_error);
    }
    while (d_running > 0) {
        boost::this_thread::interruption_point();
        leader().handle_messages();
        try {
            d_owner.update_marks();
            if (d_takeover && !d_takeover->wake_bridges()) {
                end_all("");
            } else if (d_takeover) {
                scheduler::sleep_until_woken(leader().owner(), longest_sleep);
            } else if (!step()) {
                rest();
            }
        } catch (const std::exception& error) {
            fail(error.what());
        }
    }
}

//! Starts a round or ends one, if it can. Returns whether it did.
bool region::step()
{
    if (d_pipeline->ready()) {
        std::unique_lock lock(d_pipeline->lock());
        look();
        if (is_asked_to_hand_over()) { // Items that came after the request are not for the twins.
            lock.unlock();
            hand_over("");
            return true;
        }
        const device_pipeline::outlook next = d_pipeline->plan(d_offers);
        d_has_work = next.moves || d_pipeline->in_flight() > 0;
        const bool launching = next.moves && is_worth_launching(next);
        if (launching) {
            submit();
        } else {
            d_pins.pop_back();
        }
        lock.unlock();
        end_members(next.ended);
        if (launching || !next.ended.empty()) {
            return true;
        }
    }
    if (d_pipeline->in_flight() == 0) {
        return false;
    }
    collect();
    return true;
}

void region::look()
{
    d_pins.emplace_back();
    uint64_t progress = 0;
    for (size_t index = 0; index < d_connections.size(); ++index) {
        connection& each = d_connections[index];
        if (each.edge == no_stream) {
            d_offers[index] = { each.results[d_rounds % each.results.size()].data(), SIZE_MAX / 2 };
            continue;
        }
        const scheduler::stream& stream = stream_of(each);
        const uint64_t position = d_pipeline->count(index);
        scheduler::span found = !each.ends.writer
                                    ? stream.items_from(each.readers.front(), position)
                                : each.ends.to_host ? stream.room_from(position, leader().owner())
                                                    : scheduler::span();
        // A round takes only half of a large ring's content, and the neighbour works on the rest.
        const size_t most = std::max((stream.high_water() + 1) / 2,
                                     d_owner.found().shape.edges[each.edge].stock_items);
        d_offers[index] = { found.memory,
                            std::min(found.items, most),
                            found.closed && (each.ends.writer || found.items <= most),
                            stream.high_water(),
                            d_owner.lag(each.edge),
                            found.items - std::min(found.items, most),
                            found.behind };
        progress += found.progress;
        if (found.pin) {
            d_pins.back().push_back(std::move(found.pin));
        }
    }
    if (std::exchange(d_progress, progress) != progress) {
        d_last_progress = clock::now();
    }
}

bool region::is_worth_launching(const device_pipeline::outlook& next)
{
    const auto now = clock::now();
    if (next.full || now < d_eager_until) {
        return true;
    }
    const graph& shape = d_owner.found().shape;
    for (size_t index = 0; index < d_connections.size(); ++index) {
        const connection& each = d_connections[index];
        if (each.edge == no_stream || (each.ends.writer && !each.ends.to_host)) {
            continue;
        }
        // Another region has gathered its items already.
        const size_t items = d_pipeline->planned(index);
        const bool gathered = !each.ends.writer && shape.ours(shape.edges[each.edge].writer) &&
                              items > 0 && items == d_offers[index].items;
        if (gathered ||
            is_much_of(items, d_offers[index].high_water, shape.edges[each.edge].stock_items)) {
            return true;
        }
    }
    if (now < d_last_round + d_gather_time) {
        return false;
    }
    // Perhaps nothing more can come until this round is through, as when a packet awaits its reply.
    if (now - d_last_progress > d_gather_time / 2) {
        d_eager_until = now + eager_spell * d_gather_time;
    }
    return true;
}

uint64_t region::arrived_inputs() const
{
    uint64_t count = 0;
    for (const connection& each : d_connections) {
        count += each.ends.writer ? 0 : stream_of(each).buffer->nitems_written();
    }
    return count;
}

void region::submit()
{
    for (size_t index = 0; index < d_connections.size(); ++index) {
        const device_pipeline::edge& ends = d_connections[index].ends;
        const uint64_t first = d_pipeline->count(index);
        const size_t items = ends.writer ? 0 : d_pipeline->planned(index);
        for (size_t i = 0; i < ends.readers.size() && items > 0; ++i) {
            const device_pipeline::endpoint reader = ends.readers[i];
            for (gr::tag_t& tag :
                 member(reader.member).input_tags(reader.port, first, first + items)) {
                d_pipeline->add_tag(reader, { tag.offset, std::move(tag) });
            }
        }
    }
    d_last_round = clock::now();
    d_rests = 0;
    d_arrived = d_last_round < d_eager_until ? arrived_inputs() : 0;
    d_pipeline->submit(d_offers);
    ++d_rounds;
}

void region::collect()
{
    const size_t round = d_rounds - d_pipeline->in_flight();
    const auto for_new_results = [&](const device_pipeline::result& of, const auto& action) {
        for (size_t index = 0; index < d_connections.size(); ++index) {
            if (connection& each = d_connections[index];
                each.edge == no_stream && of.counts[index] > each.results_taken) {
                action(each, member(each.ends.writer->member),
                       of.counts[index] - each.results_taken);
            }
        }
    };
    for_new_results(d_pipeline->oldest(), [](connection& /*each*/, runner& writer, size_t count) {
        writer.expect_results(count);
    });
    const device_pipeline::result& done = d_delivered = d_pipeline->collect();
    for_new_results(done, [&](connection& each, runner& writer, size_t count) {
        each.results_taken += count;
        writer.take_results(count, each.results[round % each.results.size()].data());
    });

    d_overtaken = d_arrived > 0 && arrived_inputs() > d_arrived ? d_overtaken + 1 : 0;
    if (d_overtaken >= most_overtaken_rounds) {
        d_eager_until = {};
    }

    for (const auto& [index, tag] : done.tags) {
        if (d_connections[index].edge != no_stream) {
            stream_of(d_connections[index]).buffer->add_item_tag(unpacked(tag));
        }
    }
    // Results are published before their inputs are given back, so a count never runs ahead.
    std::vector<gr::block_sptr> waiting;
    for (size_t index = d_connections.size(); index-- > 0;) {
        const connection& each = d_connections[index];
        if (each.edge != no_stream && each.ends.writer) {
            const size_t writer = each.ends.writer->member;
            const uint64_t count =
                done.counts[index] - done.counts[index] % member(writer).multiple();
            if (stream_of(each).publish(count) && each.ends.to_host) {
                stream_of(each).add_waiting_readers(waiting);
            }
        }
    }
    for (const connection& each : d_connections) {
        bool took = false;
        for (size_t i = 0; i < each.readers.size(); ++i) {
            const auto [reader, port] = each.ends.readers[i];
            took |= stream_of(each).consume(each.readers[i], done.taken[reader][port]);
        }
        if (took && !each.ends.writer) {
            waiting.push_back(stream_of(each).buffer->link());
        }
    }
    d_pins.pop_front();
    for (const gr::block_sptr& each : waiting) {
        scheduler::wake(*each);
    }

    if (2 * done.launches >= d_running) {
        d_least_seconds = std::min(d_least_seconds, done.seconds);
        d_usual_seconds = std::min(done.seconds, 1.5 * d_usual_seconds); // One stall says little.
        const double spacing = std::max(
            std::min(4 * d_least_seconds, most_gather_time),
            std::min(gather_time_an_edge * double(waiting.size()), most_gather_time_for_edges));
        d_gather_time =
            in_microseconds(std::chrono::duration<double>(std::max(spacing, least_gather_time)));
        d_launch_time = 1.5 * std::max(spacing, d_usual_seconds);
    }
}

void region::rest()
{
    const auto now = clock::now();
    if (!d_has_work) {
        const microseconds idle = in_microseconds(now - std::max(d_last_progress, d_last_round));
        scheduler::sleep_until_woken(leader().owner(),
                                     std::clamp(idle / 2, shortest_sleep, longest_sleep));
        return;
    }
    const microseconds left = in_microseconds(d_last_round + d_gather_time - now);
    if (++d_rests <= most_wakings) {
        scheduler::sleep_until_woken(leader().owner(), left);
    } else {
        std::this_thread::sleep_for(std::min(left, in_microseconds(now - d_last_round) / 4));
    }
}

void region::end_members(const std::vector<size_t>& places)
{
    while (!places.empty() && d_pipeline->in_flight() > 0) {
        collect();
    }
    for (const size_t place : places) {
        const graph& shape = d_owner.found().shape;
        const std::vector<size_t>& outputs = shape.nodes[d_members[place]].outputs;
        if (outputs.empty() || std::any_of(outputs.begin(), outputs.end(),
                                           [&](size_t edge) { return shape.on_host(edge); })) {
            d_owner.let_messages_arrive(d_members[place]);
        }
    }
    for (const size_t place : places) {
        scheduler::finish(member(place).owner());
        member(place).end();
        --d_running;
    }
}

bool region::is_asked_to_hand_over() const
{
    return std::any_of(d_members.begin(), d_members.end(),
                       [&](size_t node) { return d_owner.runner_of(node).has_given_way(); }) &&
           d_owner.can_hand_over(d_members.front());
}

bool region::survives_failure() const
{
    return std::all_of(d_members.begin(), d_members.end(), [&](size_t node) {
        const std::shared_ptr<substitution> stock = d_owner.runner_of(node).stands_for();
        return stock && !stock->required();
    });
}

void region::fail(const std::string& error)
{
    d_pipeline.reset(); // Nothing may be in flight when the rings are let go.
    d_pins.clear();
    d_has_work = false;
    std::string cause = error;
    try {
        if (!d_has_handed_over && survives_failure()) {
            return hand_over(error);
        }
    } catch (const std::exception& next) {
        cause += ". Its stock blocks could not take over: " + std::string(next.what());
    }
    leader().report(cause);
    end_all(cause);
}

//! Without an `error`, a twin has given way, and the device can finish the rounds in flight.
void region::hand_over(const std::string& error)
{
    while (d_pipeline && d_pipeline->in_flight() > 0) {
        collect();
    }
    d_has_handed_over = true;
    d_pipeline.reset();
    d_pins.clear();
    d_has_work = false;
    std::string reason = device_failed + first_line(error);
    for (size_t place = 0; place < d_members.size() && error.empty(); ++place) {
        if (member(place).has_given_way()) {
            reason = member(place).stands_for()->objection();
        }
    }
    give_way_all(error.empty() ? "its region went back to stock blocks, because " + reason
                               : reason);
    d_takeover = std::make_unique<takeover>(d_owner, d_members, d_connections, d_delivered, reason);
    std::cerr << "cldsp: stock blocks take over from " + std::to_string(d_members.size()) +
                     (d_members.size() > 1 ? " twins" : " twin") +
                     ", and their state starts afresh, because " + reason + "\n";
    if (const uint64_t lost = d_takeover->lost_items(); lost > 0) {
        leader().report_loss("zeros stand for " + std::to_string(lost) +
                             " inputs whose results were on the device");
    }
}

void region::give_way_all(const std::string& reason) const
{
    for (size_t place = 0; place < d_members.size(); ++place) {
        member(place).stands_for()->give_way(reason);
    }
}

void region::end_all(const std::string& error)
{
    d_takeover.reset();
    for (size_t place = 0; place < d_members.size(); ++place) {
        if (!member(place).has_ended() || d_running == 0) {
            scheduler::finish(member(place).owner());
            member(place).end(error);
        }
    }
    d_running = 0;
}

void region::stop(size_t index)
{
    if (index != d_members.front()) {
        return;
    }
    d_takeover.reset();
    try {
        while (d_pipeline && d_pipeline->in_flight() > 0) {
            collect();
        }
    } catch (const std::exception& error) {
        d_pipeline.reset();
        if (survives_failure()) { // A flowgraph that stops drops what is on its way in any case.
            give_way_all(device_failed + first_line(error.what()));
        } else {
            d_running = 0;
            fail(error.what());
        }
    }
    const opencl::sparing resumes_soon;
    d_pipeline.reset();
    for (size_t place = 0; place < d_members.size() && !resumes_soon; ++place) {
        member(place).ops().shrink();
    }
    d_has_work = false;
}

} // namespace gr::cldsp

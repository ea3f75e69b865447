// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/substitution.h"

#include "runtime/runner.h"
#include "scheduler/flat_graph.h"

#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>

#include <set>
#include <thread>

namespace gr::cldsp {

namespace {

using namespace std::chrono_literals;

//! The keys of a dictionary or a pair. Other messages set the one value that their port has.
pmt::pmt_t subject_of(const pmt::pmt_t& message)
{
    if (!pmt::is_pair(message)) {
        return pmt::PMT_NIL;
    }
    return pmt::is_dict(message) ? pmt::dict_keys(message) : pmt::car(message);
}

} // namespace

std::vector<pmt::pmt_t> message_inputs(gr::basic_block& block)
{
    std::vector<pmt::pmt_t> found;
    const pmt::pmt_t ports = block.message_ports_in();
    for (size_t i = 0; i < pmt::length(ports); ++i) {
        if (!pmt::eqv(pmt::vector_ref(ports, i), pmt::intern("system"))) {
            found.push_back(pmt::vector_ref(ports, i));
        }
    }
    return found;
}

substitution::substitution(const gr::basic_block_sptr& stock, bool required) : d_required(required)
{
    if (const gr::block_sptr plain = std::dynamic_pointer_cast<gr::block>(stock)) {
        d_members.emplace_back(plain);
        d_message_ports = message_inputs(*plain);
    } else {
        look_inside(stock);
    }
}

//! GNU Radio shows what a hierarchical block's ports lead to only by flattening a graph around it.
void substitution::look_inside(const gr::basic_block_sptr& whole)
{
    d_is_plain = false;
    const auto none = gr::io_signature::make(0, 0, 0);
    const gr::hier_block2_sptr around = gr::make_hier_block2("probe", none, none);
    gr::basic_block_vector_t sources;
    gr::basic_block_vector_t sinks;
    for (int port = 0; port < whole->input_signature()->min_streams(); ++port) {
        sources.push_back(
            gr::blocks::null_source::make(whole->input_signature()->sizeof_stream_item(port)));
        around->connect(sources.back(), 0, whole, port);
    }
    for (int port = 0; port < whole->output_signature()->min_streams(); ++port) {
        sinks.push_back(
            gr::blocks::null_sink::make(whole->output_signature()->sizeof_stream_item(port)));
        around->connect(whole, port, sinks.back(), 0);
    }
    gr::edge_vector_t edges;
    try {
        edges = scheduler::flatten(*around).streams;
    } catch (const std::exception& error) {
        d_objection = std::string("it was not whole when it was made: ") + error.what();
    }
    around->disconnect(whole);

    d_inputs.resize(sources.size());
    d_outputs.resize(sinks.size());
    std::set<gr::basic_block*> known;
    const auto member_at = [&](const gr::endpoint& end) {
        if (known.insert(end.block().get()).second) {
            d_members.emplace_back(gr::cast_to_block_sptr(end.block()));
        }
        return member_port{ end.block(), end.port() };
    };
    for (const gr::edge& each : edges) {
        const auto source = std::find(sources.begin(), sources.end(), each.src().block());
        const auto sink = std::find(sinks.begin(), sinks.end(), each.dst().block());
        if (source != sources.end()) {
            d_inputs[source - sources.begin()].push_back(member_at(each.dst()));
        } else if (sink != sinks.end()) {
            d_outputs[sink - sinks.begin()] = member_at(each.src());
        } else {
            d_inner_edges.emplace_back(member_at(each.src()), member_at(each.dst()));
        }
    }
}

std::vector<gr::block_sptr> substitution::members() const
{
    std::vector<gr::block_sptr> alive;
    for (const std::weak_ptr<gr::block>& each : d_members) {
        if (gr::block_sptr member = each.lock()) {
            alive.push_back(std::move(member));
        }
    }
    return alive;
}

gr::edge_vector_t substitution::inner_edges() const
{
    gr::edge_vector_t edges;
    for (const auto& [writer, reader] : d_inner_edges) {
        edges.emplace_back(writer.locked(), reader.locked());
    }
    return edges;
}

gr::endpoint_vector_t substitution::readers_of_input(int port) const
{
    if (d_is_plain) {
        return { { d_members.front().lock(), port } };
    }
    gr::endpoint_vector_t readers;
    for (const member_port& each : d_inputs.at(port)) {
        readers.push_back(each.locked());
    }
    return readers;
}

gr::endpoint substitution::writer_of_output(int port) const
{
    return d_is_plain ? gr::endpoint(d_members.front().lock(), port) : d_outputs.at(port).locked();
}

std::optional<int> substitution::input_at(const gr::endpoint& reader) const
{
    for (int port = 0; port < int(d_inputs.size()); ++port) {
        const gr::endpoint_vector_t readers = readers_of_input(port);
        if (std::count(readers.begin(), readers.end(), reader) > 0) {
            return port;
        }
    }
    return d_is_plain ? std::optional(reader.port()) : std::nullopt;
}

std::optional<int> substitution::output_at(const gr::endpoint& writer) const
{
    for (int port = 0; port < int(d_outputs.size()); ++port) {
        if (d_outputs[port].port == writer.port() && writer_of_output(port) == writer) {
            return port;
        }
    }
    return d_is_plain ? std::optional(writer.port()) : std::nullopt;
}

bool substitution::uses_twin() const
{
    const std::lock_guard lock(d_mutex);
    return d_uses_twin;
}

bool substitution::stays_stock() const
{
    const std::lock_guard lock(d_mutex);
    return d_stays_stock || !d_objection.empty();
}

std::string substitution::objection() const
{
    const std::lock_guard lock(d_mutex);
    return d_objection;
}

std::vector<gr::block_sptr> substitution::twin() const
{
    const std::lock_guard lock(d_mutex);
    return d_twin;
}

bool substitution::has_run() const
{
    const std::lock_guard lock(d_mutex);
    return d_has_run;
}

bool substitution::give_way(const std::string& reason)
{
    {
        const std::lock_guard lock(d_mutex);
        d_objection = d_objection.empty() ? reason : d_objection;
        pass_messages_back();
    }
    bool done = true;
    for (const gr::block_sptr& each : twin()) {
        runner* const ours = runner::of(*each);
        done &= ours != nullptr && ours->give_way();
    }
    return done;
}

//! Hold the mutex.
void substitution::pass_messages_back()
{
    d_uses_twin = false;
    for (const message& each : std::exchange(d_messages, {})) {
        d_members.front().lock()->_post(each.port, each.content);
    }
}

void substitution::catch_up()
{
    std::unique_lock lock(d_mutex);
    const std::vector<message> missed = std::exchange(d_messages, {});
    lock.unlock();
    for (const message& each : missed) {
        try {
            scheduler::handle_message(*d_members.front().lock(), each.port, each.content);
        } catch (const std::exception&) { // The twin has logged that it is a bad message.
            continue;
        }
    }
}

void substitution::expect_twin()
{
    const std::lock_guard lock(d_mutex);
    d_uses_twin = d_objection.empty();
}

void substitution::adopt(std::vector<gr::block_sptr> chain)
{
    for (const gr::block_sptr& each : chain) {
        if (runner* const ours = runner::of(*each)) {
            ours->stand_in_for(weak_from_this());
        }
    }
    const std::lock_guard lock(d_mutex);
    d_twin = std::move(chain);
}

void substitution::wait_for_twin() const
{
    // A twin whose thread never began, as after a start that failed, would never stop.
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    for (const gr::block_sptr& each : twin()) {
        const runner* const ours = runner::of(*each);
        while (ours != nullptr && ours->is_running() &&
               std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(200us);
        }
    }
    if (twin().size() >
        1) { // The copies that show its counts would keep old readers on their rings.
        scheduler::forget_rings(*gr::cast_to_block_sptr(writer_of_output(0).block()));
    }
}

void substitution::settle(bool on_device, bool for_good)
{
    std::vector<gr::block_sptr> dropped; // They end outside the lock.
    {
        const std::lock_guard lock(d_mutex);
        d_has_run = true;
        if (!on_device) {
            d_stays_stock |= for_good;
            pass_messages_back();
            dropped = std::exchange(d_twin, {});
        }
    }
    for (const gr::block_sptr& each : dropped.empty() ? dropped : members()) {
        scheduler::forget_rings(*each);
    }
}

std::vector<gr::block_sptr> substitution::abandon_twin()
{
    const std::lock_guard lock(d_mutex);
    d_objection = d_objection.empty() ? "the program is ending" : d_objection;
    d_uses_twin = false;
    return std::exchange(d_twin, {});
}

void substitution::show_counts() const
{
    const std::vector<gr::block_sptr> chain = twin();
    const gr::block_sptr idle = gr::cast_to_block_sptr(writer_of_output(0).block());
    if (idle && !chain.empty()) {
        scheduler::show_counts(*idle, *chain.front(), *chain.back());
    }
}

void substitution::collect_messages()
{
    if (d_message_ports.empty()) {
        return;
    }
    const std::lock_guard lock(d_mutex);
    const gr::block_sptr stock = d_members.front().lock();
    for (const pmt::pmt_t& port : d_message_ports) {
        const auto taker = std::find_if(d_twin.begin(), d_twin.end(),
                                        [&](const auto& each) { return each->has_msg_port(port); });
        for (pmt::pmt_t next; stock && d_uses_twin && taker != d_twin.end() &&
                              (next = stock->delete_head_nowait(port));) {
            (*taker)->_post(port, next);
        }
    }
}

bool substitution::note_message(const pmt::pmt_t& port, const pmt::pmt_t& content)
{
    const auto is_port = [&](const pmt::pmt_t& each) { return pmt::eqv(each, port); };
    if (std::none_of(d_message_ports.begin(), d_message_ports.end(), is_port)) {
        return true;
    }
    const std::lock_guard lock(d_mutex);
    const pmt::pmt_t subject = subject_of(content);
    const auto is_outdated = [&](const message& each) {
        return is_port(each.port) && pmt::equal(each.subject, subject);
    };
    d_messages.erase(std::remove_if(d_messages.begin(), d_messages.end(), is_outdated),
                     d_messages.end());
    d_messages.push_back({ port, subject, content });
    if (!d_uses_twin) {
        pass_messages_back();
    }
    return d_uses_twin;
}

} // namespace gr::cldsp

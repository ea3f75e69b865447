// SPDX-License-Identifier: GPL-3.0-or-later
// Reads a flowgraph into nodes, finds which can move, makes the twins, and wires them in.
#include "placing/plan.h"

#include "opencl/fork.h"
#include "opencl/text.h"
#include "placing/calibration.h"
#include "runtime/contexts.h"
#include "runtime/failures.h"
#include "runtime/preferences.h"
#include "runtime/runner.h"
#include "scheduler/topology.h"

#include <gnuradio/constants.h>

#include <boost/pending/disjoint_sets.hpp>

#include <future>
#include <set>

namespace gr::cldsp {

namespace {

//! More compilers than this would mostly wait for the driver to start.
constexpr size_t most_makers = 4;

bool wants_all_moved()
{
    const std::string wanted = opencl::normalised(setting("place"));
    if (!wanted.empty() && wanted != "all" && wanted != "gains") {
        throw std::invalid_argument("CLDSP_PLACE (or place in the [cldsp] preferences) is \"" +
                                    wanted + "\", but must be gains or all");
    }
    return wanted == "all";
}

//! GNU Radio has changed the form of a loop within 3.10.
bool knows_stock_loops()
{
    constexpr int newest_tried = 12;
    return gr::api_version() == "10" && std::atoi(gr::minor_version().c_str()) <= newest_tried;
}

std::vector<bool> reached_from(size_t first, const std::vector<std::vector<size_t>>& next)
{
    std::vector<bool> reached(next.size());
    reached[first] = true;
    for (std::vector<size_t> open{ first }; !open.empty();) {
        const size_t here = open.back();
        open.pop_back();
        for (const size_t there : next[here]) {
            if (!reached[there]) {
                reached[there] = true;
                open.push_back(there);
            }
        }
    }
    return reached;
}

void require_ports(const gr::io_signature& has, int count, const std::string& side)
{
    if (count < has.min_streams() || (has.max_streams() >= 0 && count > has.max_streams())) {
        throw std::invalid_argument("its twin cannot have " + std::to_string(count) + " " + side);
    }
}

void require_item_size(const gr::io_signature& has, int port, size_t item_size)
{
    if (size_t(has.sizeof_stream_item(port)) != item_size) {
        throw std::invalid_argument("its twin has items of " +
                                    std::to_string(has.sizeof_stream_item(port)) + " bytes where " +
                                    std::to_string(item_size) + " are needed");
    }
}

int links_after(const gr::block& link) { return link.output_signature()->min_streams(); }

gr::block_sptr taker_of(const std::vector<gr::block_sptr>& chain, const pmt::pmt_t& port)
{
    const auto found = std::find_if(chain.begin(), chain.end(),
                                    [&](const auto& each) { return each->has_msg_port(port); });
    return found != chain.end() ? *found : nullptr;
}

} // namespace

std::vector<gr::block_sptr> plan::node::workers() const
{
    const std::vector<gr::block_sptr> twin = swapped() ? notes.offer->stock->twin() : members;
    return twin.empty() ? members : twin;
}

bool plan::node::on_device() const
{
    return by_name != nullptr || (swapped() && notes.offer->cost.method != twin_cost::reader);
}

plan::plan(scheduler::flat_graph flat, const front_end& program)
    : d_flat(std::move(flat)), d_moves_all(wants_all_moved())
{
    find_nodes(program);
    find_streams();
    find_parts();
    if (!d_moves_all) {
        mark_waiting_loops();
    }
    for (part& each : parts) {
        decide(each);
    }
}

void plan::find_nodes(const front_end& program)
{
    std::map<long, gr::block_sptr> blocks; // In the order in which they were made
    const auto note = [&](const gr::basic_block_sptr& each) {
        blocks.emplace(each->unique_id(), gr::cast_to_block_sptr(each));
    };
    for (const gr::edge& each : d_flat.streams) {
        note(each.src().block());
        note(each.dst().block());
    }
    for (const gr::msg_edge& each : d_flat.messages) {
        note(each.src().block());
        note(each.dst().block());
    }
    std::vector<long> ids;
    ids.reserve(blocks.size());
    for (const auto& [id, block] : blocks) {
        ids.push_back(id);
    }
    std::vector<block_notes> notes = program.describe(ids);

    std::map<const substitution*, size_t> wholes;
    for (size_t i = 0; i < ids.size(); ++i) {
        const gr::block_sptr& block = blocks[ids[i]];
        const std::optional<twin_offer>& offer = notes.at(i).offer;
        const size_t index =
            offer ? wholes.emplace(offer->stock.get(), nodes.size()).first->second : nodes.size();
        if (index == nodes.size()) {
            node& made = nodes.emplace_back(node{ std::move(notes[i]) });
            made.by_name = block ? runner::of(*block) : nullptr;
        }
        if (!block) {
            throw std::runtime_error("a message port of a hierarchical block leads to no block");
        }
        nodes[index].members.push_back(block);
        d_nodes[block.get()] = index;
    }

    for (node& each : nodes) {
        if (const std::optional<twin_offer>& offer = each.notes.offer) {
            if (opencl::drivers_left_behind() && !offer->stock->twin().empty()) {
                offer->stock->give_way(
                    "the process has forked since its twin was made, and drivers do not follow");
            }
            each.objection =
                !offer->objection.empty() ? offer->objection : offer->stock->objection();
            if (each.objection.empty() && offer->stock->stays_stock()) {
                each.objection = "it has run as stock, and a twin would lack its state";
            }
        }
    }
}

void plan::find_streams()
{
    const auto object = [&](size_t index, const std::string& why) {
        if (nodes[index].notes.offer && nodes[index].objection.empty()) {
            nodes[index].objection = why;
        }
    };
    const std::string rewired = "it has been rewired since it was made";
    std::set<std::pair<size_t, int>> fed;
    std::vector<size_t> inner_edges(nodes.size());
    for (const gr::edge& each : d_flat.streams) {
        const size_t writer = node_of(each.src().block());
        const size_t reader = node_of(each.dst().block());
        const std::optional<twin_offer>& from = nodes[writer].notes.offer;
        const std::optional<twin_offer>& to = nodes[reader].notes.offer;
        const std::optional<int> output =
            from ? from->stock->output_at(each.src()) : each.src().port();
        const std::optional<int> input = to ? to->stock->input_at(each.dst()) : each.dst().port();
        if (writer == reader) {
            ++inner_edges[writer];
            continue;
        }
        if (!output || !input) {
            object(output ? reader : writer, rewired);
        }
        if (fed.emplace(reader, input.value_or(0)).second) {
            streams.push_back({ writer, output.value_or(0), reader, input.value_or(0),
                                size_t(each.src().block()->output_signature()->sizeof_stream_item(
                                    each.src().port())) });
            nodes[writer].outputs = std::max(nodes[writer].outputs, streams.back().output + 1);
            nodes[reader].inputs = std::max(nodes[reader].inputs, streams.back().input + 1);
        }
    }
    for (size_t index = 0; index < nodes.size(); ++index) {
        const std::optional<twin_offer>& offer = nodes[index].notes.offer;
        if (offer && inner_edges[index] != offer->stock->inner_edges().size()) {
            object(index, rewired);
        } else if (nodes[index].outputs == 0 &&
                   (nodes[index].inputs == 0 || nodes[index].members.size() > 1)) {
            object(index, "it has no stream output");
        } else if (offer && offer->cost.method == twin_cost::serial && !knows_stock_loops()) {
            object(index,
                   "this GNU Radio is newer than those whose loops its twin is known to follow");
        }
    }
    for (const gr::msg_edge& each : d_flat.messages) {
        object(node_of(each.src().block()), "it sends messages, which twins do not");
        if (const size_t reader = node_of(each.dst().block()); nodes[reader].members.size() > 1) {
            object(reader, "a block inside it takes messages");
        }
    }
}

void plan::find_parts()
{
    boost::disjoint_sets_with_storage<> joined(nodes.size());
    for (const stream& each : streams) {
        joined.union_set(each.writer, each.reader);
    }
    std::map<size_t, size_t> known;
    for (size_t index = 0; index < nodes.size(); ++index) {
        nodes[index].part = known.emplace(joined.find_set(index), known.size()).first->second;
        parts.resize(known.size());
        parts[nodes[index].part].nodes.push_back(index);
    }
    for (size_t index = 0; index < streams.size(); ++index) {
        parts[nodes[streams[index].writer].part].streams.push_back(index);
    }
}

/*!
 * A block such as a packet's demultiplexer waits for a message about the items that it has sent, so
 * each trip to a device would hold it up. A radio or a twin that is retuned by messages runs on.
 */
void plan::mark_waiting_loops()
{
    std::vector<std::vector<size_t>> after(nodes.size());
    std::vector<std::vector<size_t>> before(nodes.size());
    const auto join = [&](size_t from, size_t to) {
        after[from].push_back(to);
        before[to].push_back(from);
    };
    for (const stream& each : streams) {
        join(each.writer, each.reader);
    }
    std::set<size_t> waiting;
    for (const gr::msg_edge& each : d_flat.messages) {
        const size_t taker = node_of(each.dst().block());
        if (!nodes[taker].notes.offer && nodes[taker].by_name == nullptr &&
            scheduler::stock_role_of(*nodes[taker].members.front()) == graph::role::stock) {
            join(node_of(each.src().block()), taker);
            waiting.insert(taker);
        }
    }
    for (const size_t taker : waiting) {
        const std::vector<bool> led_to = reached_from(taker, after);
        const std::vector<bool> leading_back = reached_from(taker, before);
        for (size_t index = 0; index < nodes.size(); ++index) {
            if (node& each = nodes[index]; led_to[index] && leading_back[index] &&
                                           each.notes.offer && each.objection.empty()) {
                each.objection = "it lies in a loop of messages that would wait for it";
            }
        }
    }
}

//! Throws unless the chain can take the node's place. It also tells each block its ports.
void plan::check_twin(const node& each, const std::vector<gr::block_sptr>& chain) const
{
    for (size_t i = 0; i < chain.size(); ++i) {
        const int inputs = i == 0 ? each.inputs : links_after(*chain[i - 1]);
        const int outputs = i + 1 == chain.size() ? each.outputs : links_after(*chain[i]);
        require_ports(*chain[i]->input_signature(), inputs, "inputs");
        require_ports(*chain[i]->output_signature(), outputs, "outputs");
        for (int port = 0; port < inputs && i > 0; ++port) {
            require_item_size(*chain[i]->input_signature(), port,
                              chain[i - 1]->output_signature()->sizeof_stream_item(port));
        }
        chain[i]->check_topology(inputs, outputs);
        const runner* const ours = runner::of(*chain[i]);
        if (chain.size() > 1 && (ours == nullptr || ours->multiple() > 1)) {
            throw std::invalid_argument("its twin is a chain whose blocks cannot be linked");
        }
    }
    for (const size_t index : parts[each.part].streams) {
        const stream& one = streams[index];
        if (&nodes[one.reader] == &each) {
            require_item_size(*chain.front()->input_signature(), one.input, one.item_size);
        } else if (&nodes[one.writer] == &each) {
            require_item_size(*chain.back()->output_signature(), one.output, one.item_size);
        }
    }
    for (const gr::msg_edge& one : d_flat.messages) {
        if (one.dst().block() == each.members.front() && !taker_of(chain, one.dst().port())) {
            throw std::invalid_argument("its twin has no message port " +
                                        pmt::symbol_to_string(one.dst().port()));
        }
    }
}

//! Returns whether all could be made. Several threads share the work, so compilers run side by
//! side.
bool plan::make_twins()
{
    // The first of each kind go first, since the others find its kernels built.
    std::multimap<size_t, std::pair<node*, std::shared_ptr<opencl::context>>> by_rank;
    std::map<std::string, size_t> seen;
    std::map<twin_device*, std::shared_ptr<opencl::context>> contexts;
    std::vector<node*> readers;
    std::atomic<bool> all{ true };
    const auto attempt = [&](node& each, const auto& work) {
        try {
            work();
        } catch (const device_error& error) {
            if (each.notes.offer->stock->required()) {
                throw;
            }
            each.objection = first_line(error.what());
        } catch (const std::invalid_argument& error) {
            each.objection = first_line(error.what());
        }
        if (!each.objection.empty()) {
            all = false;
        }
    };
    for (node& each : nodes) {
        if (!each.moved) {
            continue;
        }
        if (each.notes.offer->cost.method == twin_cost::reader) {
            readers.push_back(&each);
            continue;
        }
        attempt(each, [&] {
            twin_device& device = *each.notes.offer->device;
            std::shared_ptr<opencl::context>& context = contexts[&device];
            context = context ? context : context_to_join(device);
            context = context ? context : device.context();
            by_rank.emplace(seen[each.notes.offer->kind]++, std::pair(&each, context));
        });
    }

    std::mutex taking;
    auto next = by_rank.begin();
    const auto make = [&](node& each) {
        substitution& stock = *each.notes.offer->stock;
        if (const std::vector<gr::block_sptr> earlier = stock.twin(); !earlier.empty()) {
            return check_twin(each, earlier);
        }
        stock.expect_twin();
        const auto made = each.notes.offer->make();
        if (const auto* const refusal = std::get_if<std::string>(&made)) {
            throw std::invalid_argument(*refusal);
        }
        const auto& chain = std::get<std::vector<gr::block_sptr>>(made);
        scheduler::copy_scheduling(*gr::cast_to_block_sptr(stock.writer_of_output(0).block()),
                                   *chain.back(), each.outputs, !stock.has_run());
        check_twin(each, chain);
        stock.adopt(chain);
    };
    const auto work = [&] {
        for (std::unique_lock lock(taking); next != by_rank.end(); lock.lock()) {
            node& each = *next->second.first;
            const lent_context lent((next++)->second.second);
            lock.unlock();
            attempt(each, [&] { make(each); });
        }
    };
    for (node* each : readers) { // They are GNU Radio's kind of block, which one thread must make.
        attempt(*each, [&] { make(*each); });
    }
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 <
           std::min({ seen.size(), most_makers, size_t(ideal_costs().cores) })) {
        helpers.push_back(std::async(work)); // Where no thread can be started, get() does its work.
    }
    work();
    for (std::future<void>& each : helpers) {
        each.get();
    }
    return all;
}

void plan::carry_out()
{
    while (!make_twins()) {
        for (part& each : parts) {
            decide(each);
        }
    }
    for (node& each : nodes) {
        if (each.notes.offer) {
            each.notes.offer->stock->settle(each.moved, keeps_state(each));
            each.notes.offer->make = nullptr;
        }
    }
}

void plan::show_readers_counts() const
{
    for (const node& each : nodes) {
        if (each.swapped() && !each.on_device()) {
            each.notes.offer->stock->show_counts();
        }
    }
}

void plan::wait_for_twins() const
{
    for (const node& each : nodes) {
        if (each.moved) {
            each.notes.offer->stock->wait_for_twin();
        }
    }
}

scheduler::flat_graph plan::wiring() const
{
    scheduler::flat_graph made;
    std::set<std::pair<size_t, int>> fed;
    for (const gr::edge& each : d_flat.streams) {
        const node& writer = nodes[node_of(each.src().block())];
        const node& reader = nodes[node_of(each.dst().block())];
        gr::endpoint from = each.src();
        gr::endpoint to = each.dst();
        if (writer.moved && &writer == &reader) {
            continue;
        }
        if (writer.moved) {
            const substitution& stock = *writer.notes.offer->stock;
            from = { stock.twin().back(), stock.output_at(from).value() };
        }
        if (reader.moved) {
            const substitution& stock = *reader.notes.offer->stock;
            to = { stock.twin().front(), stock.input_at(to).value() };
        }
        if (!reader.moved || fed.emplace(node_of(each.dst().block()), to.port()).second) {
            made.streams.emplace_back(from, to);
        }
    }
    for (const node& each : nodes) {
        const std::vector<gr::block_sptr> chain =
            each.moved ? each.notes.offer->stock->twin() : std::vector<gr::block_sptr>();
        for (size_t i = 1; i < chain.size(); ++i) {
            for (int port = 0; port < links_after(*chain[i - 1]); ++port) {
                made.streams.emplace_back(gr::endpoint(chain[i - 1], port),
                                          gr::endpoint(chain[i], port));
            }
        }
    }
    for (const gr::msg_edge& each : d_flat.messages) {
        const node& taker = nodes[node_of(each.dst().block())];
        const pmt::pmt_t port = each.dst().port();
        made.messages.emplace_back(
            gr::msg_endpoint(each.src().block(), each.src().port()),
            gr::msg_endpoint(taker.moved ? taker_of(taker.notes.offer->stock->twin(), port)
                                         : each.dst().block(),
                             port));
    }
    return made;
}

} // namespace gr::cldsp

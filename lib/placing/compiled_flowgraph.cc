// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/compiled_flowgraph.h"

#include "opencl/fork.h"
#include "placing/compiled_blocks.h"
#include "placing/placed_top_block.h"
#include "runtime/failures.h"
#include "scheduler/splicing.h"

#include <cstdio>

namespace gr::cldsp {

namespace {

struct known_flowgraphs {
    std::mutex mutex;
    std::map<long, std::weak_ptr<compiled_flowgraph>> alive; //!< By unique_id()
    std::optional<std::map<long, std::string>> reports;
    std::set<std::string> said;
};

known_flowgraphs& flowgraphs()
{
    static auto& only = *new known_flowgraphs; // Flowgraphs may outlive static objects.
    return only;
}

std::vector<std::shared_ptr<compiled_flowgraph>> living_flowgraphs()
{
    std::vector<std::shared_ptr<compiled_flowgraph>> found;
    const std::lock_guard lock(flowgraphs().mutex);
    for (const auto& [id, each] : flowgraphs().alive) {
        if (std::shared_ptr<compiled_flowgraph> one = each.lock()) {
            found.push_back(std::move(one));
        }
    }
    return found;
}

//! The flowgraph that this thread is starting or unlocking, until it has been flattened.
thread_local compiled_flowgraph* awaiting_flatten = nullptr;

void keep_report(long id, const placer& placed)
{
    std::unique_lock lock(flowgraphs().mutex);
    if (flowgraphs().reports) {
        lock.unlock();
        std::string report = placed.report([] { return scheduler::flat_graph(); });
        lock.lock();
        (*flowgraphs().reports)[id] = std::move(report);
    }
}

} // namespace

void say_once(const std::string& line)
{
    const std::lock_guard lock(flowgraphs().mutex);
    if (flowgraphs().said.insert(line).second) {
        std::fprintf(stderr, "cldsp: %s\n", line.c_str());
    }
}

compiled_flowgraph::compiled_flowgraph(gr::top_block& graph)
    : d_id(graph.unique_id()),
      d_graph(std::static_pointer_cast<gr::top_block>(graph.weak_from_this().lock())),
      d_placer(graph.name(),
               { [this](const std::vector<long>& ids) { return describe(ids); }, say_once })
{
}

compiled_flowgraph::~compiled_flowgraph()
{
    subscribe({});
    const std::lock_guard lock(flowgraphs().mutex);
    flowgraphs().alive.erase(d_id);
}

std::shared_ptr<compiled_flowgraph> compiled_flowgraph::of(gr::top_block& graph, bool is_wanted)
{
    const std::lock_guard lock(flowgraphs().mutex);
    if (const auto found = flowgraphs().alive.find(graph.unique_id());
        found != flowgraphs().alive.end()) {
        return found->second.lock();
    }
    if (!is_wanted) {
        return nullptr;
    }
    auto made = std::make_shared<compiled_flowgraph>(graph);
    scheduler::attach(graph, made);
    flowgraphs().alive[graph.unique_id()] = made;
    return made;
}

std::vector<block_notes> compiled_flowgraph::describe(const std::vector<long>& ids) const
{
    std::vector<block_notes> notes;
    notes.reserve(ids.size());
    for (const long id : ids) {
        notes.push_back(describe_compiled(id, {}, d_graph.lock()));
    }
    const std::shared_ptr<const acceleration_scope> scope = compiled_scope();
    for (const std::string& wanted : scope ? scope->keep : std::vector<std::string>()) {
        if (std::none_of(ids.begin(), ids.end(),
                         [&](long id) { return is_kept(names_of_compiled(id), { wanted }); })) {
            say_once("keep has " + wanted + ", which names no block with a twin here");
        }
    }
    return notes;
}

//! Returns whether GNU Radio has flattened the flowgraph through our stand-in.
bool compiled_flowgraph::placing_in(const step& stocks)
{
    awaiting_flatten = this;
    try {
        stocks();
    } catch (...) {
        awaiting_flatten = nullptr;
        throw;
    }
    if (std::exchange(awaiting_flatten, nullptr) != nullptr) {
        return false;
    }
    d_placer.show_counts();
    return true;
}

void compiled_flowgraph::start(gr::top_block& graph, const step& stocks)
{
    const bool is_programs = !scheduling_scope::is_open() && graph.name() != takeover_flowgraph &&
                             dynamic_cast<placed_top_block*>(&graph) == nullptr;
    const scheduling_scope scheduling;
    const std::shared_ptr<compiled_flowgraph> self = of(graph, is_programs && compiled_scope());
    if (!self) {
        return stocks();
    }
    std::unique_lock lock(self->d_mutex);
    ++self->d_starts;
    lock.unlock();
    if (self->placing_in(stocks)) {
        return self->d_placer.begin_run();
    }
    const std::string cause = "this GNU Radio's libraries bind their own symbols, as -Bsymbolic "
                              "makes them, so twins cannot be put into its flowgraphs";
    for (const std::shared_ptr<candidate>& each : all_candidates()) {
        each->stock().give_way(cause);
    }
    say_once("0 blocks moved to a device: " + cause);
}

void compiled_flowgraph::lock(gr::top_block& graph, const step& stocks)
{
    if (const std::shared_ptr<compiled_flowgraph> self = of(graph, false)) {
        self->d_placer.pause();
    }
    stocks();
}

void compiled_flowgraph::unlock(gr::top_block& graph, const step& stocks)
{
    const scheduling_scope scheduling;
    const std::shared_ptr<compiled_flowgraph> self = of(graph, false);
    if (!self) {
        return stocks();
    }
    try {
        self->placing_in(stocks);
    } catch (...) {
        self->d_placer.resume();
        throw;
    }
    self->d_placer.resume();
}

void compiled_flowgraph::wait(gr::top_block& graph, const step& stocks)
{
    const std::shared_ptr<compiled_flowgraph> self = of(graph, false);
    if (!self) {
        return stocks();
    }
    std::unique_lock lock(self->d_mutex);
    const uint64_t starts = self->d_starts;
    lock.unlock();
    stocks();
    lock.lock();
    if (starts == self->d_starts) { // Otherwise another thread has started it again.
        self->finish_run();
    }
}

//! A program may count on a block to end, and close its radio, once it has been disconnected. So no
//! plan outlasts its run. Hold the mutex.
void compiled_flowgraph::finish_run()
{
    if (d_running.exchange(false)) {
        d_placer.end_run();
        d_placer.release();
        subscribe({});
        keep_report(d_id, d_placer);
    }
}

void compiled_flowgraph::flattened(const gr::hier_block2& whole,
                                   const gr::flat_flowgraph_sptr& flat)
{
    if (awaiting_flatten != nullptr && awaiting_flatten->d_id == whole.unique_id()) {
        std::exchange(awaiting_flatten, nullptr)->place(scheduler::flowgraph_in(flat));
    }
}

void compiled_flowgraph::place(gr::flowgraph& flat)
{
    flat.validate(); // The program's mistakes get GNU Radio's own errors.
    const scheduler::flat_graph programs{ flat.edges(), flat.msg_edges() };
    const std::lock_guard lock(d_mutex);
    const auto wire = [&](const scheduler::flat_graph& next) {
        scheduler::replace_edges(flat, next);
        gr::msg_edge_vector_t to_twins;
        scheduler::for_each_missing(
            next.messages, programs.messages, [&](auto from, auto output, auto to, auto input) {
                to_twins.emplace_back(gr::msg_endpoint(from, output), gr::msg_endpoint(to, input));
            });
        subscribe(to_twins);
    };
    try {
        d_placer.place(programs, wire);
        d_running = true;
    } catch (const std::exception& error) {
        if (const auto scope = compiled_scope(); scope && scope->require_device) {
            throw;
        }
        const std::string cause = first_line(error.what());
        d_placer.release();
        for (const gr::basic_block_sptr& each : flat.calc_used_blocks()) {
            leave_stock(each->unique_id(), cause);
        }
        wire(programs);
        say_once("0 blocks moved to a device: " + cause);
    }
    // A driver registers its own handlers as it loads, and the last one registered runs first.
    static std::once_flag registered;
    d_uses_device = std::any_of(flat.edges().begin(), flat.edges().end(), [](const gr::edge& each) {
        return dynamic_cast<block*>(each.src().block().get()) != nullptr ||
               dynamic_cast<block*>(each.dst().block().get()) != nullptr;
    });
    if (d_uses_device) {
        std::call_once(registered, [] { std::atexit(leave_devices); });
    }
}

//! GNU Radio subscribes the twins, but the program's msg_disconnect() knows only the stock blocks.
void compiled_flowgraph::subscribe(const gr::msg_edge_vector_t& next)
{
    scheduler::for_each_missing(
        std::exchange(d_messages, next), next, [](auto from, auto output, auto to, auto input) {
            from->message_port_unsub(output, pmt::cons(to->alias_pmt(), input));
        });
}

/*!
 * A program may exit while a flowgraph runs, or hold its blocks in static objects. Those end after
 * the driver does, so their twins end now. One that a thread still holds is never freed.
 */
void compiled_flowgraph::leave_devices()
{
    if (opencl::drivers_left_behind()) {
        return;
    }
    for (const std::shared_ptr<compiled_flowgraph>& each : living_flowgraphs()) {
        std::unique_lock lock(each->d_mutex, std::try_to_lock);
        if (!lock) { // It is being placed, perhaps by the very thread that exits.
            return;
        }
        if (const gr::top_block_sptr graph = each->d_graph.lock();
            graph && each->d_running && each->d_uses_device) {
            lock.unlock();
            graph->stop();
            each->d_placer.wait_for_twins();
            lock.lock();
            each->finish_run();
        }
    }
    static auto& still_held = *new std::vector<gr::block_sptr>;
    for (const std::shared_ptr<candidate>& each : all_candidates()) {
        for (gr::block_sptr& twin : each->stock().abandon_twin()) {
            if (twin.use_count() > 1) {
                still_held.push_back(std::move(twin));
            }
        }
        each->device().close();
    }
    if (const std::shared_ptr<const acceleration_scope> scope = compiled_scope()) {
        scope->device->close();
    }
}

std::string compiled_flowgraph::report(gr::top_block& graph)
{
    return of(graph, true)->d_placer.report([&] { return scheduler::flatten(graph); });
}

void compiled_flowgraph::keep_reports()
{
    const std::lock_guard lock(flowgraphs().mutex);
    if (!flowgraphs().reports) {
        flowgraphs().reports.emplace();
    }
}

std::vector<std::string> compiled_flowgraph::reports()
{
    for (const std::shared_ptr<compiled_flowgraph>& each : living_flowgraphs()) {
        if (each->d_running) {
            keep_report(each->d_id, each->d_placer);
        }
    }
    std::vector<std::string> all;
    const std::lock_guard lock(flowgraphs().mutex);
    for (const auto& [id, report] : flowgraphs().reports.value_or(std::map<long, std::string>())) {
        all.push_back(report);
    }
    return all;
}

} // namespace gr::cldsp

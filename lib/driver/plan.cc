// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/plan.h"

#include "driver/driver.h"

#include <gnuradio/block_detail.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace gr::cldsp {

namespace {

constexpr double least_scale = 1.0 / 256;
constexpr size_t most_link_bytes = size_t{ 2 } << 30;

//! A look at the flowgraph takes a tenth of this.
constexpr std::chrono::microseconds look_interval_an_edge{ 5 };

bool fits_a_link(const opencl::context& where, const std::vector<ops::port_group>& ports,
                 size_t items)
{
    const size_t limit = std::min(most_link_bytes, opencl::buffer::size_limit(where.device()));
    return std::all_of(ports.begin(), ports.end(), [&](const ops::port_group& group) {
        return group.count * (items * group.item_size + 4096) <= limit;
    });
}

} // namespace

void plan::make_for(driver& member, gr::block& block)
{
    static auto& planning = *new std::mutex; // Flowgraphs may outlive static objects.
    const std::lock_guard lock(planning);
    if (member.planned()) {
        return;
    }
    const auto made = std::make_shared<plan>(block);
    std::string failure;
    try {
        made->build();
    } catch (const std::bad_alloc&) {
        failure = "there is no memory for the rings. Lower max_batch.";
    } catch (const std::exception& error) {
        failure = error.what();
    }
    for (size_t node = 0; node < made->d_found.drivers.size(); ++node) {
        if (driver* const each = made->d_found.drivers[node]) {
            each->take_part(made, node, failure);
        }
    }
}

plan::~plan()
{
    for (size_t edge = 0; edge < d_rings.size(); ++edge) {
        if (d_rings[edge]) {
            d_rings[edge]->retire(d_found.shape.edges[edge].stock_items);
        }
    }
}

void plan::build()
{
    const graph& shape = d_found.shape;
    for (driver* each : d_found.drivers) {
        if (each != nullptr) {
            each->note_old_rings();
        }
    }
    for (double scale = 1; !d_pacer; scale /= 2) {
        const sizes chosen(d_found, scale);
        try {
            allocate(chosen);
            d_pacer.emplace(shape, chosen.windows);
        } catch (const std::exception&) { // Drivers have many ways to say that memory is short.
            if (!chosen.scalable || scale <= least_scale) {
                throw;
            }
            d_links.clear();
            d_teams.clear(); // A shared queue takes no more commands after a failure.
            for (driver* each : d_found.drivers) {
                if (each != nullptr) {
                    each->with_engine([](engine& own) { own.shrink(); });
                }
            }
        }
    }
    d_seen.throttle_rates.resize(shape.nodes.size());
    d_seen.working.resize(shape.nodes.size());
    for (const graph::edge& each : shape.edges) {
        d_seen.edges.push_back({ 0, std::vector<size_t>(each.readers.size()) });
    }
    set_windows();
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (d_team_of[node] != nullptr) {
            d_found.drivers[node]->with_engine(
                [&](engine& own) { own.join(d_team_of[node]->queue); });
        }
    }
}

void plan::allocate(const sizes& chosen)
{
    const graph& shape = d_found.shape;
    d_rings.resize(shape.edges.size());
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        if (shape.edges[edge].paced) {
            d_rings[edge] = paced_ring::install(d_found.ring(edge), chosen.rings[edge]);
            if (shape.ours(shape.edges[edge].writer)) {
                d_rings[edge]->trust_writer();
            }
        }
    }
    wire(chosen);
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (shape.ours(node)) {
            const link* const onward = d_wirings[node].onward;
            d_found.drivers[node]->with_engine([&](engine& own) {
                own.resize(chosen.launches[node], onward == nullptr || !onward->hands_over());
            });
        }
    }
    if (chosen.scalable) {
        prove_room_for_transfers();
    }
}

/*!
 * Each block locks its rings or makes its staging memory as it starts, when it is too late to
 * choose smaller launches. On some cards that takes as much of their own memory.
 */
void plan::prove_room_for_transfers() const
{
    std::vector<opencl::buffer> placeholders;
    for (size_t node = 0; node < d_wirings.size(); ++node) {
        driver* const ours = d_found.drivers[node];
        if (ours == nullptr || !ours->context().device().discrete()) {
            continue;
        }
        const auto hold = [&](const paced_ring* ring) {
            const size_t bytes = ring != nullptr ? opencl::locked_bytes(ring->bytes()) : 0;
            if (bytes > 0) {
                placeholders.push_back(ours->with_engine([&](engine& own) {
                    return own.allocate(
                        std::min(bytes, opencl::buffer::size_limit(ours->context().device())));
                }));
            }
        };
        for (const input_port& port : d_wirings[node].inputs) {
            hold(port.linked == nullptr ? port.paced : nullptr);
        }
        for (const output_port& port : d_wirings[node].outputs) {
            hold(port.on_host ? port.paced : nullptr);
        }
    }
}

void plan::wire(const sizes& chosen)
{
    const graph& shape = d_found.shape;
    d_wirings.assign(shape.nodes.size(), {});
    d_link_bytes.assign(shape.nodes.size(), 0);
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        wiring& ports = d_wirings[node];
        const gr::block_detail_sptr detail = d_found.blocks[node]->detail();
        for (const graph::input& each : shape.nodes[node].inputs) {
            input_port port{ detail->input(ports.inputs.size()), d_rings[each.edge].get(),
                             shape.edges[each.edge].stock_items };
            port.from_ours = shape.ours(shape.edges[each.edge].writer);
            ports.inputs.push_back(port);
            ports.on_loop |= shape.edges[each.edge].on_loop;
        }
        for (const size_t each : shape.nodes[node].outputs) {
            ports.outputs.push_back({ d_found.ring(each), d_rings[each].get(),
                                      shape.edges[each].stock_items, false, true });
            ports.on_loop |= shape.edges[each].on_loop;
        }
    }
    form_teams();
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        if (d_team_of[node] != nullptr) {
            d_wirings[node].uploads = &d_team_of[node]->uploads;
            link_outputs(node, chosen);
        }
    }
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        share_upload(edge, chosen);
    }
    choose_granules(chosen);
}

//! A block that only regroups items can lend its input if that holds whole groups.
void plan::choose_granules(const sizes& chosen)
{
    const graph& shape = d_found.shape;
    for (auto node = shape.order.rbegin(); node != shape.order.rend(); ++node) {
        if (d_wirings[*node].onward == nullptr) {
            continue;
        }
        const size_t most = chosen.launches[*node].inputs / 2;
        size_t outputs = 1;
        for (const size_t edge : shape.nodes[*node].outputs) {
            for (const size_t reader : shape.edges[edge].readers) {
                outputs = std::min(std::lcm(outputs, d_wirings[reader].granule), most + 1);
            }
        }
        const ops::stream_shape own = d_found.drivers[*node]->shape();
        const size_t raised = outputs * own.decimation;
        const size_t inputs = std::lcm(raised / std::gcd(raised, own.interpolation), own.frame);
        if ((outputs > 1 || own.passes_through) && !own.elastic && inputs <= most) {
            d_wirings[*node].granule = inputs;
        }
    }
}

//! Blocks that have a context and an edge in common get one queue.
void plan::form_teams()
{
    const graph& shape = d_found.shape;
    std::vector<size_t> leaders(shape.nodes.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    for (const graph::edge& edge : shape.edges) {
        std::vector<size_t> ends = edge.readers;
        ends.push_back(edge.writer);
        std::map<const opencl::context*, size_t> first_in;
        for (const size_t end : ends) {
            if (edge.paced && shape.ours(end)) {
                const size_t first =
                    first_in.emplace(&d_found.drivers[end]->context(), end).first->second;
                std::replace(leaders.begin(), leaders.end(), size_t{ leaders[end] },
                             size_t{ leaders[first] });
            }
        }
    }
    std::vector<team*> teams(leaders.size());
    for (size_t node = 0; node < leaders.size(); ++node) {
        if (leaders[node] != node) {
            team*& joined = teams[leaders[node]];
            joined = joined != nullptr ? joined
                                       : &d_teams.emplace_back(d_found.drivers[node]->context());
            teams[node] = joined;
        }
    }
    d_team_of = teams;
}

//! The ports that read an edge in this context, and do not have its items on the device yet.
std::vector<input_port*> plan::readers_in(const opencl::context& where, size_t edge)
{
    const graph& shape = d_found.shape;
    std::vector<input_port*> ports;
    const std::vector<size_t>& readers = shape.edges[edge].readers;
    for (const size_t node : std::set(readers.begin(), readers.end())) {
        for (size_t i = 0; i < shape.nodes[node].inputs.size(); ++i) {
            input_port& port = d_wirings[node].inputs[i];
            if (shape.nodes[node].inputs[i].edge == edge && port.paced != nullptr &&
                port.linked == nullptr && port.shared_upload == nullptr && shape.ours(node) &&
                &d_found.drivers[node]->context() == &where) {
                ports.push_back(&port);
            }
        }
    }
    return ports;
}

void plan::link_outputs(size_t node, const sizes& chosen)
{
    const graph& shape = d_found.shape;
    driver& writer = *d_found.drivers[node];
    wiring& ports = d_wirings[node];

    // A buffer that is handed over holds one launch, and the writer waits until it is taken. A
    // reader of several inputs would then launch for every scrap, and a loop could deadlock.
    bool hand_over = !writer.holds_outputs_back();
    size_t window = 0;
    for (const size_t edge : shape.nodes[node].outputs) {
        for (const size_t reader : shape.edges[edge].readers) {
            if (d_team_of[reader] == d_team_of[node]) {
                hand_over &= !shape.edges[edge].on_loop && shape.nodes[reader].inputs.size() == 1;
                window = std::max(window, chosen.windows[edge]);
            }
        }
    }
    const ops::stream_shape streams = writer.shape();
    const size_t items = hand_over ? chosen.launches[node].outputs + streams.padding : window;
    if (window == 0 || !fits_a_link(writer.context(), streams.outputs, items)) {
        return;
    }
    const opencl::queue& queue = d_team_of[node]->queue;
    // With two, the next upload need not wait for the readers.
    const bool first =
        std::any_of(shape.nodes[node].inputs.begin(), shape.nodes[node].inputs.end(),
                    [&](const graph::input& each) {
                        return d_team_of[shape.edges[each.edge].writer] != d_team_of[node];
                    });
    const auto where = writer.with_engine([](engine& own) { return own.placement(); });
    ports.lends = hand_over && streams.passes_through;
    d_links.push_back(ports.lends ? link::lending(queue)
                      : hand_over
                          ? link::handing_over(queue, streams.outputs, items, first ? 2 : 1, where)
                          : link::ring(queue, streams.outputs, items));
    ports.onward = d_links.back().get();
    d_link_bytes[node] += ports.onward->bytes();

    for (const size_t edge : shape.nodes[node].outputs) {
        const std::vector<input_port*> readers = readers_in(writer.context(), edge);
        for (input_port* reader : readers) {
            reader->linked = ports.onward;
            reader->port = d_found.port(edge);
            reader->ticket = ports.onward->add_reader();
        }
        output_port& port = ports.outputs[d_found.port(edge)];
        port.linked = !readers.empty();
        port.on_host = readers.size() < shape.edges[edge].readers.size();
    }
}

void plan::share_upload(size_t edge, const sizes& chosen)
{
    const graph::edge& from = d_found.shape.edges[edge];
    const std::vector<ops::port_group> ports{ { from.item_size } };
    for (const size_t node : from.readers) {
        if (d_team_of[node] == nullptr) {
            continue;
        }
        const opencl::context& where = d_found.drivers[node]->context();
        const std::vector<input_port*> readers = readers_in(where, edge);
        if (readers.size() > 1 && fits_a_link(where, ports, chosen.windows[edge])) {
            d_links.push_back(link::ring(d_team_of[node]->queue, ports, chosen.windows[edge]));
            d_link_bytes[node] += d_links.back()->bytes();
            for (input_port* reader : readers) {
                reader->shared_upload = d_links.back().get();
            }
        }
    }
}

void plan::tend()
{
    const std::unique_lock lock(d_pacer_mutex, std::try_to_lock);
    const graph& shape = d_found.shape;
    if (!lock || pacing_clock::now() - d_seen.now < shape.edges.size() * look_interval_an_edge) {
        return;
    }
    // Writers come before their readers, so that no item is seen to leave that was not seen to
    // come.
    for (const size_t node : shape.order) {
        const driver* const ours = d_found.drivers[node];
        const ops::amount least = ours != nullptr ? ours->least_launch() : ops::amount{};
        const wiring& ports = d_wirings[node];
        for (size_t i = 0; i < ports.inputs.size(); ++i) {
            const auto [edge, reader] = shape.nodes[node].inputs[i];
            traffic::edge& counts = d_seen.edges[edge];
            const gr::thread::scoped_lock ring_lock(*ports.inputs[i].reader->mutex());
            counts.queued[reader] =
                counts.written - std::min(counts.written, ports.inputs[i].position());
            counts.least = std::max(counts.least, 2 * least.inputs);
        }
        for (size_t i = 0; i < ports.outputs.size(); ++i) {
            traffic::edge& counts = d_seen.edges[shape.nodes[node].outputs[i]];
            const gr::thread::scoped_lock ring_lock(*ports.outputs[i].ring->mutex());
            counts.written = ports.outputs[i].ring->nitems_written();
            counts.least = 2 * least.outputs;
        }
        if (shape.nodes[node].kind == graph::role::throttle) {
            d_seen.throttle_rates[node] = throttle_rate(*d_found.blocks[node]);
        }
    }
    {
        const std::lock_guard timer_lock(d_timer_mutex);
        d_seen.now = pacing_clock::now();
        d_seen.busy =
            d_busy + (d_launches > 0 ? d_seen.now - d_busy_since : pacing_clock::duration{});
    }
    d_roll_call.take(d_found, *d_pacer, d_seen);
    d_pacer->update(d_seen);
    d_jammed = d_pacer->jammed();
    set_windows();
}

void plan::set_windows()
{
    for (size_t edge = 0; edge < d_rings.size(); ++edge) {
        if (d_rings[edge]) {
            const size_t before = d_rings[edge]->window();
            const std::vector<size_t>& queued = d_seen.edges[edge].queued;
            d_rings[edge]->set_window(d_pacer->window(edge));
            // Otherwise a writer that had run out of room would sleep on.
            if (d_pacer->window(edge) > before &&
                std::any_of(queued.begin(), queued.end(), [](size_t each) { return each > 0; })) {
                d_found.blocks[d_found.shape.edges[edge].writer]->detail()->d_tpb.notify_msg();
            }
        }
    }
}

plan::launch_timer::launch_timer(plan& owner) : d_owner(owner)
{
    const std::lock_guard lock(owner.d_timer_mutex);
    if (owner.d_launches++ == 0) {
        owner.d_busy_since = pacing_clock::now();
    }
}

plan::launch_timer::~launch_timer()
{
    const std::lock_guard lock(d_owner.d_timer_mutex);
    if (--d_owner.d_launches == 0) {
        d_owner.d_busy += pacing_clock::now() - d_owner.d_busy_since;
    }
}

} // namespace gr::cldsp

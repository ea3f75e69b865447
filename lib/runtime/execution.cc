// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/execution.h"

#include "opencl/spares.h"

#include <malloc.h>

#include <algorithm>
#include <thread>

namespace gr::cldsp {

namespace {

using namespace std::chrono_literals;

constexpr double least_scale = 1.0 / 256;

//! A ring keeps this much for a takeover if that needs it, or half of its mark if that is more.
constexpr size_t kept_bytes = size_t{ 4 } << 20;

// Seconds between two looks of the pacer, which take a tenth of that.
constexpr double least_look_interval = 200e-6;
constexpr double look_interval_an_edge = 5e-6;

//! A block with a multiple of the user's holds outputs back in its ring, and so cannot be linked.
std::optional<size_t> link_group_of(gr::block& block)
{
    runner* const ours = runner::of(block);
    if (ours == nullptr) {
        return {};
    }
    return ours->multiple() > 1 ? reinterpret_cast<uintptr_t>(ours)
                                : reinterpret_cast<uintptr_t>(&ours->ops().context());
}

} // namespace

void execution::begin_with(runner& member)
{
    static auto& starting = *new std::mutex; // Flowgraphs may outlive static objects.
    const std::lock_guard lock(starting);
    if (member.takes_part()) {
        return;
    }
    const auto made = std::make_shared<execution>(member);
    std::string failure;
    try {
        made->build();
    } catch (const std::bad_alloc&) {
        failure = "there is no memory for the rings. Lower max_batch.";
    } catch (const std::exception& error) {
        failure = error.what();
    }
    for (size_t node = 0; node < made->d_runners.size(); ++node) {
        if (runner* const each = made->d_runners[node]) {
            each->take_part(made, node);
            if (!failure.empty()) {
                each->end(failure);
            }
        }
    }
    if (!failure.empty()) {
        member.report(failure);
    }
}

execution::execution(runner& any)
    : d_found(any.owner(), link_group_of), d_lags(d_found.shape.edges.size()), d_seen(d_found.shape)
{
    for (const gr::block_sptr& each : d_found.blocks) {
        if (d_runners.emplace_back(runner::of(*each)) != nullptr) {
            d_runners.back()->look_for_last_run();
        }
    }
    d_steered = d_found.messages_lead_back_past_ours();
    d_found.replace_rings();
}

execution::~execution()
{
    d_regions.clear();
    for (const scheduler::stream& each : d_found.streams) {
        if (each.managed != nullptr) {
            each.managed->retire();
        }
    }
    // PoCL's buffers are on the heap, which would keep their pages once for each thread.
    if (std::any_of(d_runners.begin(), d_runners.end(), [](runner* each) {
            return each != nullptr && each->ops().context().device().runs_on_pocl();
        })) {
        malloc_trim(0);
    }
}

//! What the edge must hold for the launches at its ends to be worth making, two at a time.
size_t execution::least_items(size_t edge) const
{
    const graph::edge& each = d_found.shape.edges[edge];
    size_t least =
        d_runners[each.writer] != nullptr ? d_runners[each.writer]->least_launch().outputs : 0;
    for (const size_t reader : each.readers) {
        least = std::max(
            least, d_runners[reader] != nullptr ? d_runners[reader]->least_launch().inputs : 0);
    }
    return 2 * least;
}

//! A reader that works in place finds its history in the ring. A setter may double that.
size_t execution::history_in_ring(size_t edge) const
{
    size_t most = 0;
    for (const size_t reader : d_found.shape.edges[edge].readers) {
        if (runner* const ours = d_runners[reader];
            ours != nullptr && ours->ops().strategy() == opencl::strategy::in_place &&
            !d_found.shape.linked(edge, reader)) {
            const ops::stream_shape shape = ours->shape();
            most = std::max(most, 2 * (shape.history + shape.frame - 1));
        }
    }
    return most;
}

sizes execution::choose_sizes(double scale) const
{
    const graph& shape = d_found.shape;
    std::vector<std::optional<sizes::request>> requests(shape.nodes.size());
    std::vector<size_t> limits(shape.edges.size(), SIZE_MAX);
    for (size_t node = 0; node < shape.nodes.size(); ++node) {
        runner* const ours = d_runners[node];
        if (ours != nullptr) {
            const opencl::context& where = ours->ops().context();
            requests[node] = { ours->shape(), &where.device(), ours->ops().max_batch(),
                               device_pipeline::rounds_in_flight(where) };
        }
        for (size_t port = 0; port < shape.nodes[node].outputs.size(); ++port) {
            const size_t edge = shape.nodes[node].outputs[port];
            limits[edge] = d_found.made_small(edge) ? 0
                           : ours != nullptr        ? ours->ring_limit(port)
                                                    : SIZE_MAX;
        }
    }
    return { shape, requests, limits, scale };
}

bool execution::can_hand_over(size_t index) const
{
    const std::vector<size_t>& members = d_found.shape.regions[d_found.shape.nodes[index].region];
    return std::all_of(members.begin(), members.end(),
                       [&](size_t node) { return d_runners[node]->stands_for() != nullptr; });
}

//! For each edge into a region of twins, the inputs whose results may be waiting on the device.
std::vector<size_t> execution::items_to_keep(const sizes& chosen) const
{
    const graph& shape = d_found.shape;
    std::vector<size_t> kept(shape.edges.size());
    std::vector<double> waiting(shape.edges.size()); // In and after its readers, as items on edge 0
    for (const std::vector<size_t>& members : shape.regions) {
        if (!can_hand_over(members.front())) {
            continue;
        }
        for (auto node = members.rbegin(); node != members.rend(); ++node) {
            const ops::stream_shape op = d_runners[*node]->shape();
            double later = 0;
            for (const size_t edge : shape.nodes[*node].outputs) {
                const graph::edge& each = shape.edges[edge];
                later = std::max(later, waiting[edge] > 0
                                            ? waiting[edge] + double(each.stock_items) / each.share
                                            : 0);
            }
            const size_t own =
                op.history + op.frame + op.decimation + std::max<int64_t>(op.shift, 0);
            for (const graph::input& input : shape.nodes[*node].inputs) {
                const graph::edge& each = shape.edges[input.edge];
                waiting[input.edge] =
                    std::max(waiting[input.edge], later + double(own) / each.share);
                const size_t most =
                    std::max(kept_bytes / each.item_size, chosen.marks[input.edge] / 2);
                if (!shape.linked(input.edge, *node)) {
                    kept[input.edge] =
                        size_t(std::min(waiting[input.edge] * each.share, double(most)));
                }
            }
        }
    }
    return kept;
}

void execution::build()
{
    graph& shape = d_found.shape;
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        shape.edges[edge].stock_items =
            std::max(shape.edges[edge].stock_items + 1, least_items(edge)) - 1;
    }
    for (double scale = 1; !d_pacer; scale /= 2) {
        const sizes chosen = choose_sizes(scale);
        const std::vector<size_t> kept = items_to_keep(chosen);
        const bool last_try = !chosen.scalable || scale <= least_scale;
        try {
            for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
                if (scheduler::ring* const ring = d_found.streams[edge].managed) {
                    ring->allocate(shape.edges[edge].stock_items, chosen.marks[edge], kept[edge],
                                   history_in_ring(edge), shape.on_host(edge),
                                   d_found.allows_large_calls(edge));
                }
            }
            for (const std::vector<size_t>& members : shape.regions) {
                d_regions.push_back(std::make_unique<region>(*this, members, chosen, last_try));
            }
            d_pacer.emplace(shape, chosen.marks);
        } catch (const std::exception&) { // Drivers have many ways to say that memory is short.
            d_regions.clear();
            opencl::drop_spares();
            for (runner* each : d_runners) {
                if (each != nullptr) {
                    each->ops().shrink();
                }
            }
            if (last_try) {
                throw;
            }
        }
    }
    hint_at_sharing();
}

void execution::hint_at_sharing() const
{
    static std::atomic<bool> given{ false };
    for (const graph::edge& edge : d_found.shape.edges) {
        for (const size_t index : edge.readers) {
            runner* const writer = d_runners[edge.writer];
            runner* const reader = d_runners[index];
            if (writer != nullptr && reader != nullptr &&
                &writer->ops().context() != &reader->ops().context() &&
                writer->ops().context().device().id == reader->ops().context().device().id &&
                !given.exchange(true)) {
                reader->advise(
                    "samples from " + writer->owner().name() +
                    " go to the host and back. To keep them on the device, make both blocks "
                    "inside cldsp.shared_context(), add an OpenCL Shared Context block in GRC, "
                    "or set CLDSP_SHARE_CONTEXT=1.");
            }
        }
    }
}

void execution::run(size_t index) { region_of(index).run(index); }

void execution::stop(size_t index)
{
    if (!d_regions.empty()) {
        region_of(index).stop(index);
    }
}

void execution::note_change(size_t index)
{
    if (d_regions.empty()) {
        return;
    }
    region_of(index).wake(); // The op may have outputs to make now.
    if (d_steered) {
        return;
    }
    const std::vector<bool> downstream = d_found.shape.downstream_of(index);
    const auto is_caller = [](const gr::block_sptr& block) {
        return scheduler::runs_on_this_thread(*block);
    };
    for (size_t node = 0; node < downstream.size(); ++node) {
        const std::vector<gr::block_sptr>& listeners = d_found.listeners[node];
        if (downstream[node] && ((d_runners[node] == nullptr && is_caller(d_found.blocks[node])) ||
                                 std::any_of(listeners.begin(), listeners.end(), is_caller))) {
            d_steered = true;
        }
    }
}

void execution::update_marks()
{
    const graph& shape = d_found.shape;
    const std::unique_lock lock(d_pacer_mutex, std::try_to_lock);
    const double now = std::chrono::duration<double>(clock::now() - d_began).count();
    if (!lock || now - d_seen.time < std::max(least_look_interval,
                                              double(shape.edges.size()) * look_interval_an_edge)) {
        return;
    }
    d_seen.time = now;
    d_seen.steered = d_steered;
    d_seen.launch_time = 0;
    bool launching = false;
    for (const std::unique_ptr<region>& each : d_regions) {
        d_seen.launch_time = std::max(d_seen.launch_time, each->launch_time());
        launching |= each->has_work();
    }
    // Writers come before their readers, so that no item is seen to leave before it is seen to
    // come.
    for (const size_t node : shape.order) {
        for (const size_t edge : shape.nodes[node].outputs) {
            d_found.streams[edge].look(d_seen.edges[edge]);
            d_seen.edges[edge].least = std::max<size_t>(least_items(edge), 1) - 1;
            d_seen.edges[edge].in_use |= launching;
        }
        if (shape.nodes[node].kind == graph::role::throttle) {
            d_seen.throttle_rates[node] = d_found.throttle_rate(node);
        }
    }
    d_pacer->update(d_seen);

    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        scheduler::ring* const ring = d_found.streams[edge].managed;
        if (ring == nullptr) {
            continue;
        }
        const std::vector<size_t>& queued = d_seen.edges[edge].queued;
        const size_t before = ring->high_water();
        ring->set_high_water(d_pacer->high_water(edge));
        d_lags[edge] = d_pacer->lag(edge);
        // A writer that has run out of room would sleep on.
        if (ring->high_water() > before + before / 8 &&
            2 * *std::max_element(queued.begin(), queued.end()) >= before) {
            const size_t writer = shape.edges[edge].writer;
            shape.ours(writer) ? region_of(writer).wake()
                               : scheduler::wake(*d_found.blocks[writer]);
        }
    }
}

/*!
 * When a block ends, so does a source that its messages feed, such as PDU to Tagged Stream, even if
 * messages still wait there. Few wait behind a slow stock block, but many can behind ours.
 */
void execution::let_messages_arrive(size_t index) const
{
    const graph& shape = d_found.shape;
    const std::vector<bool> downstream = shape.downstream_of(index);
    std::vector<gr::block_sptr> listeners;
    for (size_t node = 0; node < downstream.size(); ++node) {
        if (downstream[node] || node == index) {
            listeners.insert(listeners.end(), d_found.listeners[node].begin(),
                             d_found.listeners[node].end());
        }
    }
    if (std::none_of(listeners.begin(), listeners.end(), [](const gr::block_sptr& each) {
            return each->output_signature()->max_streams() != 0 && !scheduler::has_inputs(*each);
        })) {
        return;
    }

    traffic seen(shape);
    uint64_t last_state = 0;
    const auto began = clock::now();
    for (auto moved = began; clock::now() < std::min(moved + 300ms, began + 10s);) {
        uint64_t state = 0;
        bool waiting = false;
        for (size_t node = 0; node < downstream.size(); ++node) {
            for (const auto [edge, reader] :
                 downstream[node] ? shape.nodes[node].inputs : std::vector<graph::input>()) {
                d_found.streams[edge].look(seen.edges[edge]);
                state += 2 * seen.edges[edge].written - seen.edges[edge].queued[reader];
                waiting |= seen.edges[edge].in_use ||
                           seen.edges[edge].queued[reader] > shape.edges[edge].stock_items / 2;
            }
        }
        for (const gr::block_sptr& each : listeners) {
            const size_t messages = scheduler::waiting_messages(*each);
            state += messages << 32;
            waiting |= messages > 0;
            scheduler::wake(*each); // A source that found no room rests for a quarter of a second.
        }
        if (std::exchange(last_state, state) != state) {
            moved = clock::now();
        } else if (!waiting && clock::now() > moved + 5ms) {
            return;
        }
        boost::this_thread::interruption_point();
        std::this_thread::sleep_for(500us);
    }
}

} // namespace gr::cldsp

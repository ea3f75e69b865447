// SPDX-License-Identifier: GPL-3.0-or-later
// A pipeline's life, and the queues and transfers of its rounds.
#include "pipeline/pipeline.h"

#include "ops/port_buffers.h"

#include <gnuradio/cldsp/error.h>

namespace gr::cldsp {

namespace {

//! Telling kernels from transfers takes extra waits, so only one round in so many is timed.
constexpr uint64_t timing_interval = 32;
constexpr uint64_t overlapped_timing_interval = 256;

template <class Duration>
double in_seconds(Duration time)
{
    return std::chrono::duration<double>(time).count();
}

opencl::piece piece_of(void* host, const ops::strided_view& port, size_t items)
{
    return { host, port.memory, port.offset(0), items * port.item_size };
}

} // namespace

size_t device_pipeline::rounds_in_flight(const opencl::context& where)
{
    // One round uploads while the other computes and downloads. A third gains nothing on an H100.
    return where.shared() ? 2 : 1;
}

device_pipeline::device_pipeline(std::vector<member> members, std::vector<edge> edges,
                                 const std::vector<opencl::host_range>& rings)
    : d_kernels(members.front().ops->d_home)
{
    const std::lock_guard held(*d_lock);
    try {
        for (const member& given : members) {
            member_state& each = d_members.emplace_back(member_state{ given });
            each.ops->join(*this, d_kernels, given.capacity, given.resume);
            const size_t inputs = each.ops->d_held.size();
            each.input_edges.resize(inputs);
            each.ports.resize(inputs);
            each.taken.resize(inputs);
            each.output_edges.resize(ops::port_count(each.ops->shape().outputs), none);
        }
        for (edge& given : edges) {
            for (const endpoint reader : given.readers) {
                d_members[reader.member].input_edges.at(reader.port) = d_edges.size();
            }
            if (given.writer) {
                d_members[given.writer->member].output_edges.at(given.writer->port) =
                    d_edges.size();
            }
            d_edges.push_back({ std::move(given) });
        }
        assign_memory();

        const opencl::strategy wanted = d_members.front().ops->d_strategy;
        try {
            open_slots(wanted, rings);
        } catch (const device_error& error) {
            if (wanted != opencl::strategy::direct) {
                throw;
            }
            d_fallback_reason = error.what();
            open_slots(opencl::strategy::staged, rings);
        }
        for (shared_buffer& each : d_buffers) {
            allocate(each, each.bytes);
        }
        d_kernels.finish();
    } catch (...) {
        close();
        throw;
    }
    for (member_state& each : d_members) {
        block_stats& stats = each.ops->d_stats;
        stats.transfer = to_string(d_slots.front().transfer->kind());
        for (const size_t index : each.input_edges) {
            stats.linked_inputs.push_back(d_edges[index].writer.has_value());
        }
        for (const size_t index : each.output_edges) {
            if (index != none) {
                stats.linked_outputs.push_back(!d_edges[index].readers.empty());
            }
        }
    }
}

device_pipeline::~device_pipeline()
{
    const std::lock_guard held(*d_lock);
    close();
}

void device_pipeline::close() noexcept
{
    d_kernels.drain();
    for (const slot& each : d_slots) {
        each.queue->drain();
    }
    d_slots.clear();
    d_rounds.clear();
    d_buffers.clear();
    for (const member_state& each : d_members) {
        each.ops->leave();
    }
}

bool device_pipeline::ready() const
{
    // A timed round has the device to itself.
    const bool next_is_timed = d_submitted % overlapped_timing_interval == 0;
    return in_flight() == 0 ||
           (in_flight() < d_slots.size() && !next_is_timed && !d_rounds.back().timed);
}

void device_pipeline::add_tag(endpoint input, item_tag tag)
{
    d_members[input.member].ports[input.port].tags.emplace(tag.offset, std::move(tag.value));
}

void device_pipeline::submit(const std::vector<offer>& offers)
{
    const bool timed =
        d_submitted % (overlaps() ? overlapped_timing_interval : timing_interval) == 0;
    round& next = d_rounds.emplace_back(round{ d_submitted % d_slots.size(), timed, clock::now() });
    const opencl::queue& transfers = *current_slot().queue;

    upload(offers);
    if (timed) {
        transfers.finish();
    }
    for (member_state& each : d_members) {
        const auto began = timed ? clock::now() : clock::time_point();
        run_member(each, offers, next.outcome);
        if (timed) {
            d_kernels.finish();
            each.kernel_seconds += in_seconds(clock::now() - began);
        }
        next.outcome.taken.push_back(each.taken);
        next.outcome.used.push_back(each.used);
    }
    if (overlaps()) {
        next.computed = d_kernels.mark();
    }
    start_download(offers, overlaps() ? &next.computed : nullptr);
    transfers.flush();

    for (const edge_state& each : d_edges) {
        next.outcome.counts.push_back(each.count);
    }
    ++d_submitted;
}

void device_pipeline::upload(const std::vector<offer>& offers)
{
    std::vector<opencl::piece> pieces;
    for (size_t index = 0; index < d_edges.size(); ++index) {
        edge_state& each = d_edges[index];
        each.fresh = each.writer ? 0 : each.planned;
        if (each.fresh == 0) {
            continue;
        }
        const endpoint first = each.readers.front();
        node& reader = *d_members[first.member].ops;
        each.place = ops::port_of(input_views(d_members[first.member]), first.port);
        if (each.buffer == none) { // Straight behind the history of its only reader
            each.place.first += reader.d_held[first.port].size();
        } else {
            each.place = { &buffer_of(each.buffer), each.place.item_size, 1, each.capacity };
        }
        each.count += each.fresh;
        pieces.push_back(piece_of(offers[index].memory, each.place, each.fresh));
        reader.d_stats.bytes_to_device += pieces.back().bytes;
    }
    cl::Event uploaded;
    current_slot().transfer->upload(pieces, overlaps() ? &uploaded : nullptr);
    if (overlaps() && !pieces.empty()) {
        current_slot().queue->flush();
        d_kernels.start_after(uploaded);
    }
}

void device_pipeline::start_download(const std::vector<offer>& offers, const cl::Event* after)
{
    std::vector<opencl::piece> pieces;
    for (const member_state& each : d_members) {
        for (const size_t index : each.output_edges) {
            if (index != none && d_edges[index].to_host && d_edges[index].fresh > 0) {
                pieces.push_back(
                    piece_of(offers[index].memory, d_edges[index].place, d_edges[index].fresh));
                each.ops->d_stats.bytes_from_device += pieces.back().bytes;
            }
        }
    }
    current_slot().transfer->start_download(pieces, after);
}

device_pipeline::result device_pipeline::collect()
{
    d_slots[d_rounds.front().slot].transfer->finish_download();
    if (overlaps()) { // There may have been nothing to download.
        d_kernels.wait(d_rounds.front().computed);
    }
    const std::lock_guard held(*d_lock);
    round done = std::move(d_rounds.front());
    d_rounds.pop_front();
    done.outcome.seconds = in_seconds(clock::now() - done.began);
    account_for(done);
    return std::move(done.outcome);
}

//! Shares the pipeline's time among its members as the timed rounds have found it to go.
void device_pipeline::account_for(const round& done)
{
    const auto now = clock::now();
    d_busy_seconds += in_seconds(now - std::max(done.began, std::exchange(d_last_collected, now)));
    d_timed_seconds += done.timed ? done.outcome.seconds : 0;
    const double scale = d_busy_seconds / d_timed_seconds;
    double in_transfers = d_timed_seconds;
    for (const member_state& each : d_members) {
        in_transfers -= each.kernel_seconds;
    }
    for (const member_state& each : d_members) {
        each.ops->d_stats.kernel_seconds = scale * each.kernel_seconds;
        each.ops->d_stats.transfer_seconds = scale * in_transfers / double(d_members.size());
    }
}

} // namespace gr::cldsp

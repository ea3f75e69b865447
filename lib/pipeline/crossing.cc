// SPDX-License-Identifier: GPL-3.0-or-later
// How items pass between the host and a pipeline. An edge goes one of three ways:
//
// - A transfer moves it into or out of its member's own buffer.
// - It goes through a pack. Many thin edges share one, and so one transfer. An edge has a pack to
//   itself if several members read it, or if its member's buffer is a slice.
// - Kernels on a CPU reach it in place, through a buffer that lies over the host's memory.
#include "pipeline/pipeline.h"

#include "ops/port_buffers.h"

#include <gnuradio/cldsp/error.h>

#include <set>

namespace gr::cldsp {

namespace {

//! A transfer of its own costs an edge about as much as the host's copy of so many bytes.
constexpr size_t thin_bytes = size_t{ 256 } << 10;

} // namespace

//! Opens the transfers, and falls back to a slower strategy if the driver refuses the first.
void device_pipeline::open_crossings(bool packing)
{
    d_strategy = d_members.front().ops->d_strategy;
    if (d_strategy == opencl::strategy::direct &&
        std::any_of(d_edges.begin(), d_edges.end(), std::mem_fn(&edge::pageable))) {
        d_strategy = opencl::strategy::staged;
    }
    try {
        choose_packs(packing);
        open_slots();
    } catch (const device_error& error) {
        if (d_strategy != opencl::strategy::direct && !in_place()) {
            throw;
        }
        d_strategy = in_place() ? opencl::strategy::mapped : opencl::strategy::staged;
        d_fallback_reason =
            "using " + to_string(d_strategy) + " transfers, which are slower: " + error.what();
        choose_packs(packing);
        open_slots();
    }
}

void device_pipeline::choose_packs(bool packing)
{
    d_packs.clear();
    std::map<std::pair<bool, size_t>, std::vector<size_t>> thin; // By direction and item size
    for (size_t index = 0; index < d_edges.size(); ++index) {
        edge_state& each = d_edges[index];
        each.pack = none;
        const node* const writer = each.writer ? d_members[each.writer->member].ops : nullptr;
        const size_t usual =
            writer != nullptr ? writer->shape().usable(writer->capacity()).outputs : each.capacity;
        if (packing && (writer == nullptr || each.to_host) &&
            usual * each.item_size <= thin_bytes) {
            thin[{ writer == nullptr, each.item_size }].push_back(index);
        }
    }
    const auto add = [&](const std::vector<size_t>& edges, bool is_thin) {
        pack made{ d_edges[edges.front()].end().member, !d_edges[edges.front()].writer, is_thin };
        for (const size_t index : edges) {
            d_edges[index].pack = d_packs.size();
            made.bytes += d_edges[index].capacity * d_edges[index].item_size;
        }
        made.bytes = ops::port_layout({ 1 }, made.bytes).bytes;
        d_packs.push_back(std::move(made));
    };
    for (const auto& [key, edges] : thin) {
        std::set<size_t> transfers; // One map serves all ports of a member.
        for (const size_t index : edges) {
            transfers.insert(d_strategy == opencl::strategy::mapped ? d_edges[index].end().member
                                                                    : index);
        }
        if (transfers.size() >= merging::least_batch) {
            add(edges, true);
        }
    }
    for (size_t index = 0; index < d_edges.size() && !in_place(); ++index) {
        const edge_state& each = d_edges[index];
        const bool sliced = d_stages[d_members[each.end().member].stage].kind != stage_plan::single;
        if (each.pack == none &&
            (each.writer ? each.to_host && sliced : sliced || each.readers.size() > 1)) {
            add({ index }, false);
        }
    }
}

void device_pipeline::open_slots()
{
    // Under `direct`, the host has to copy thin edges into one piece all the same.
    const bool apart = d_strategy == opencl::strategy::direct;
    std::array<std::array<size_t, 2>, 2> bytes{}; // By transfer, and then up and down
    std::vector<opencl::host_range> rings;
    for (const edge_state& each : d_edges) {
        if (!each.writer || each.to_host) {
            bytes.at(apart && is_thin(each) ? 1 : 0).at(each.writer ? 1 : 0) +=
                each.capacity * each.item_size;
            if (each.ring && !is_thin(each)) {
                rings.push_back(*each.ring);
            }
        }
    }
    d_slots.clear();
    const size_t count = rounds_in_flight(d_kernels.context());
    while (d_slots.size() < count) {
        slot next{ count > 1
                       ? std::make_unique<opencl::queue>(d_kernels.context().shared_from_this())
                       : std::make_unique<opencl::queue>(d_kernels),
                   std::make_unique<opencl::scratch>(d_kernels) };
        next.transfers.push_back(opencl::make_transfer(*next.queue, d_strategy));
        if (bytes[1][0] + bytes[1][1] > 0) {
            next.transfers.push_back(opencl::make_transfer(*next.queue, opencl::strategy::staged));
        }
        for (size_t i = 0; i < next.transfers.size(); ++i) {
            next.transfers[i]->reserve(bytes.at(i)[0], bytes.at(i)[1]);
        }
        next.transfers.front()->attach(rings);
        d_slots.push_back(std::move(next));
    }
}

bool device_pipeline::is_downloaded(size_t index) const
{
    return index != none && d_edges[index].to_host && d_edges[index].pack == none && !in_place();
}

bool device_pipeline::is_uploaded(size_t index) const
{
    return !d_edges[index].writer && d_edges[index].pack == none && !in_place();
}

ops::strided_view device_pipeline::view_over(void* memory, size_t items, size_t item_size)
{
    std::deque<opencl::buffer>& all = d_rounds.back().over_host;
    return { &all.emplace_back(opencl::buffer::over(d_kernels, memory, items * item_size)),
             item_size, 1, items };
}

//! The place in its pack of the items that an edge has in this round.
ops::strided_view device_pipeline::add_to_pack(const edge_state& edge, void* host)
{
    pack& own = d_packs[edge.pack];
    const size_t offset =
        own.pieces.empty() ? 0 : own.pieces.back().offset + own.pieces.back().bytes;
    own.pieces.push_back({ host, &buffer_of(own.memory), offset, edge.fresh * edge.item_size });
    return { own.pieces.back().memory, edge.item_size, 1, edge.capacity, offset / edge.item_size };
}

//! The pieces of one direction for each transfer, given those that are in no pack.
std::array<std::vector<opencl::piece>, 2>
device_pipeline::with_packs(std::vector<opencl::piece> others, bool up)
{
    std::array<std::vector<opencl::piece>, 2> pieces{ std::move(others) };
    for (pack& each : d_packs) {
        if (each.up == up) {
            auto& list = pieces.at(each.thin ? current_slot().transfers.size() - 1 : 0);
            list.insert(list.end(), each.pieces.begin(), each.pieces.end());
            each.pieces.clear();
        }
    }
    return pieces;
}

void device_pipeline::upload(const std::vector<offer>& offers)
{
    std::vector<opencl::piece> pieces;
    for (size_t index = 0; index < d_edges.size(); ++index) {
        edge_state& each = d_edges[index];
        each.fresh = each.writer ? 0 : each.planned;
        each.with_history.reset();
        if (each.fresh == 0) {
            continue;
        }
        const endpoint first = each.readers.front();
        node& reader = *d_members[first.member].ops;
        const size_t bytes = each.fresh * each.item_size;
        if (each.pack != none) {
            each.place = add_to_pack(each, offers[index].memory);
        } else if (in_place()) {
            each.place = view_over(offers[index].memory, each.fresh, each.item_size);
        } else { // Straight behind the history of its only reader
            each.place = ops::port_of(input_views(d_members[first.member]), first.port);
            each.place.first += reader.d_held[first.port].size();
            pieces.push_back(
                { offers[index].memory, each.place.memory, each.place.offset(0), bytes });
        }
        each.count += each.fresh;
        reader.d_stats.bytes_to_device += bytes;
    }
    const slot& own = current_slot();
    const auto all = with_packs(std::move(pieces), true);
    cl::Event uploaded;
    for (size_t i = 0; i < own.transfers.size(); ++i) {
        own.transfers[i]->upload(all.at(i), overlaps() ? &uploaded : nullptr);
    }
    if (overlaps() && !(all[0].empty() && all[1].empty())) {
        own.queue->flush();
        d_kernels.start_after(uploaded);
    }
}

//! If the host still has the `held` items before the fresh ones, `view` becomes all of those.
bool device_pipeline::find_in_ring(size_t index, size_t held, const std::vector<offer>& offers,
                                   ops::strided_view& view)
{
    edge_state& edge = d_edges[index];
    if (!in_place() || edge.writer || edge.pack != none ||
        held > std::min<uint64_t>(offers[index].behind, edge.count - edge.fresh)) {
        return false;
    }
    // Like readers share one buffer, so that their launches can be batched.
    if (!edge.with_history || edge.with_history->pitch != held + edge.fresh) {
        edge.with_history =
            view_over(static_cast<char*>(offers[index].memory) - held * edge.item_size,
                      held + edge.fresh, edge.item_size);
    }
    view = *edge.with_history;
    return true;
}

std::vector<ops::strided_view> device_pipeline::output_views(const member_state& each,
                                                             const std::vector<offer>& offers)
{
    const ops::stream_shape& shape = each.ops->shape();
    std::vector<ops::strided_view> made =
        views_in(each.output_buffers, shape.outputs, each.output_items);
    if (!in_place() || shape.padding > 0 || shape.needs_own_inputs || each.size.outputs == 0 ||
        d_stages[each.stage].kind != stage_plan::single) {
        return made;
    }
    size_t port = 0;
    for (ops::strided_view& group : made) {
        const size_t index = each.output_edges[std::exchange(port, port + group.count)];
        if (group.count == 1 && index != none && d_edges[index].to_host &&
            d_edges[index].pack == none) {
            group = view_over(offers[index].memory, each.size.outputs, group.item_size);
            d_edges[index].written_in_place = true;
        }
    }
    return made;
}

//! Copies a member's outputs to where the host will find them, unless they are there.
void device_pipeline::send_outputs(member_state& each, const std::vector<offer>& offers)
{
    for (const size_t index : each.output_edges) {
        if (index == none || !d_edges[index].to_host) {
            continue;
        }
        edge_state& edge = d_edges[index];
        const size_t bytes = edge.fresh * edge.item_size;
        each.ops->d_stats.bytes_from_device += bytes;
        if (std::exchange(edge.written_in_place, false) || bytes == 0) {
            continue;
        }
        if (is_downloaded(index)) {
            d_downloads.push_back(
                { offers[index].memory, edge.place.memory, edge.place.offset(0), bytes });
            continue;
        }
        const ops::strided_view to =
            edge.pack != none ? add_to_pack(edge, offers[index].memory)
                              : view_over(offers[index].memory, edge.fresh, edge.item_size);
        d_copies = { { edge.place.memory, edge.place.offset(0), to.memory, to.offset(0), bytes } };
        copy_in_own_lane();
    }
}

void device_pipeline::copy_in_own_lane()
{
    if (d_kernels.recorder() != nullptr) {
        d_batcher.next_lane();
    }
    d_copier->run(d_copies);
}

void device_pipeline::start_download(const cl::Event* after)
{
    const auto all = with_packs(std::exchange(d_downloads, {}), false);
    for (size_t i = 0; i < current_slot().transfers.size(); ++i) {
        current_slot().transfers[i]->start_download(all.at(i), after);
    }
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
// How tags follow the items, and the summaries from which a squelch makes its own.
//
// A summary takes a round trip, and the stream does not wait for it. So once one is on its way, the
// tags of all later launches are moved only when it has come: as the round is collected, or sooner
// if a block asks for its tags.
#include "pipeline/pipeline.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace gr::cldsp {

std::vector<item_tag> launch::tags(size_t index, size_t items) const
{
    d_owner.catch_up();
    const port& from = d_ports[index];
    std::vector<item_tag> found;
    for (auto each = from.tags.lower_bound(uint64_t(std::max<int64_t>(from.next, 0)));
         each != from.tags.end() && int64_t(each->first) < from.next + int64_t(items); ++each) {
        found.push_back({ each->first, each->second });
    }
    return found;
}

//! Brings a stage's summaries together on the device, and starts one read of them all.
void device_pipeline::read_summaries(const stage& work)
{
    size_t bytes = 0;
    for (const size_t index : work.members) {
        if (const std::optional<ops::summary>& each = d_members[index].summary) {
            for (const ops::summary::part& part : each->parts) {
                bytes += part.bytes;
            }
        }
    }
    if (bytes == 0) {
        return;
    }
    if (bytes > d_summaries.size()) {
        d_summaries = opencl::buffer(d_kernels, 2 * bytes);
        d_summaries.memory()->pin();
    }
    char* const host = current_slot().scratch->take(bytes);
    size_t offset = 0;
    next_step();
    for (const size_t index : work.members) {
        if (member_state& each = d_members[index]; each.summary) {
            each.summary_bytes = host + offset;
            d_copies.clear();
            for (const ops::summary::part& part : each.summary->parts) {
                d_copies.push_back({ part.memory, 0, &d_summaries, offset, part.bytes });
                offset += part.bytes;
            }
            copy_in_own_lane();
        }
    }
    cl::Event arrival;
    d_kernels.read(d_summaries, 0, host, bytes, &arrival);
    for (const size_t index : work.members) {
        d_members[index].summary_arrival = arrival;
    }
}

void device_pipeline::wait_for_summary(const cl::Event& arrival)
{
    if (arrival() != d_last_arrival()) { // All of a stage come together.
        d_kernels.wait(arrival);
        d_last_arrival = arrival;
    }
}

void device_pipeline::pass_on_tags(member_state& each)
{
    launch& last = each.current.value();
    last.inputs = each.size.inputs;
    last.outputs = each.size.outputs;
    if (!each.summary) {
        each.hooks->after_launch(last);
    }
    tag_move next{ &each, std::move(last), each.places,
                   each.ports.empty() ? 0 : each.ports.front().next };
    for (size_t port = 1; port < each.ports.size(); ++port) {
        next.further_firsts.push_back(each.ports[port].next);
    }
    next.route = each.ops->shape().route;
    next.first_output = next.last.first_output;
    if (next.route.output != ops::routing::all) {
        const edge_state& edge = d_edges[each.output_edges[next.route.output]];
        next.first_output = edge.count - edge.fresh;
    }
    next.outcome = &d_rounds.back().outcome;
    if (each.summary) {
        next.read = std::exchange(each.summary, {}).value().read;
        next.summary_bytes = each.summary_bytes;
        next.summary_arrival = each.summary_arrival;
    }
    if (next.read || !d_postponed.empty()) {
        d_postponed.push_back(std::move(next));
    } else {
        move_tags(next);
    }
}

void device_pipeline::catch_up(const result* only)
{
    while (!d_postponed.empty() && (only == nullptr || d_postponed.front().outcome == only)) {
        tag_move next = std::move(d_postponed.front());
        d_postponed.pop_front();
        if (next.read) {
            wait_for_summary(next.summary_arrival);
            next.read(next.summary_bytes);
            next.member->hooks->after_launch(next.last);
        }
        move_tags(next);
    }
}

void device_pipeline::move_tags(const tag_move& move)
{
    using int128 = boost::multiprecision::int128_t; // 32-bit processors have none of their own.
    member_state& each = *move.member;
    const launch& last = move.last;
    const auto put = [&](size_t output, const item_tag& tag) {
        const size_t index = each.output_edges[output];
        if (index == none) {
            return;
        }
        for (const auto [member, port] : d_edges[index].readers) {
            member_state& reader = d_members[member];
            reader.ports[port].tags.emplace(tag.offset + reader.hooks->tags().delay, tag.value);
        }
        if (d_edges[index].to_host) {
            move.outcome->tags.emplace_back(index, tag);
        }
    };
    for (const auto& [output, tag] : last.d_added) {
        put(output, tag);
    }

    for (size_t port = 0; port < each.ports.size(); ++port) {
        auto& tags = each.ports[port].tags;
        const int64_t first = port == 0 ? move.first : move.further_firsts[port - 1];
        const auto end =
            tags.lower_bound(uint64_t(std::max<int64_t>(first + int64_t(last.inputs), 0)));
        const tag_rule rule = tags.begin() != end && move.route.takes(port)
                                  ? each.hooks->tags()
                                  : tag_rule{ tag_rule::nowhere };
        for (auto tag = tags.begin(); tag != end && rule.route != tag_rule::nowhere; ++tag) {
            const int128 place =
                rule.follows_op ? move.places.first + (int128(tag->first) - first) * move.places.up
                                : int128(tag->first) * rule.up + rule.down / 2;
            const uint64_t offset =
                rule.follows_op ? move.first_output + uint64_t(abs(place) / move.places.down)
                                : uint64_t(place / rule.down);
            for (size_t output = 0; output < each.output_edges.size() && place >= 0; ++output) {
                if (move.route.gives(output) &&
                    (rule.route == tag_rule::all_to_all || output == port)) {
                    put(output, { offset, tag->second });
                }
            }
        }
        tags.erase(tags.begin(), end);
    }
}

} // namespace gr::cldsp

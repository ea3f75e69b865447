// SPDX-License-Identifier: GPL-3.0-or-later
// One member's part of a round: its inputs, its op and its tags.
#include "pipeline/pipeline.h"

#include "ops/port_buffers.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace gr::cldsp {

std::vector<item_tag> launch::tags(size_t index, size_t items) const
{
    const port& from = d_ports[index];
    std::vector<item_tag> found;
    for (auto each = from.tags.lower_bound(uint64_t(std::max<int64_t>(from.next, 0)));
         each != from.tags.end() && int64_t(each->first) < from.next + int64_t(items); ++each) {
        found.push_back({ each->first, each->second });
    }
    return found;
}

void device_pipeline::run_member(member_state& each, const std::vector<offer>& offers,
                                 result& outcome)
{
    if (each.ended) {
        return;
    }
    node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();

    // A gate upstream may have let through less than was planned.
    ops::amount size = each.size;
    size_t offered = size.inputs;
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
        offered = std::min(offered, state.waiting);
        arrived |= edge.fresh > 0;
    }
    if (!arrived && size.inputs == 0 && size.outputs == 0) {
        return;
    }
    launch next(each.ports, each.made, offered);
    offered = offered > 0 ? std::min(each.hooks->before_launch(next), offered) : 0;
    if (offered < size.inputs) {
        size = ops.op().fit({ offered, size.outputs });
    }

    const ops::tag_map places = ops.op().tag_places();
    const std::vector<ops::strided_view> given = gather_inputs(each, size);
    const std::vector<ops::strided_view> made =
        shape.passes_through
            ? std::vector{ ops::strided_view{ given.front().memory, shape.outputs.front().item_size,
                                              1, size.outputs } }
            : views_in(each.output_buffers, shape.outputs, each.output_items);
    if (size.inputs > 0 || size.outputs > 0) {
        ops.op().run({ given, made, size });
        size.outputs = ops.op().yield(size);
        ops.op().advance(size);
        ops.d_last_inputs = size.inputs;
        ops.d_has_new_settings &= size.outputs == 0;
        ++outcome.launches;
        next.inputs = size.inputs;
        next.outputs = size.outputs;
        each.hooks->after_launch(next);
        move_tags(each, next, places, outcome);
    }

    for (size_t port = 0; port < each.output_edges.size(); ++port) {
        if (const size_t index = each.output_edges[port]; index != none) {
            d_edges[index].place = ops::port_of(made, port);
            d_edges[index].fresh = size.outputs;
            d_edges[index].count += size.outputs;
        }
    }
    each.used += size.inputs;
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

//! Brings each input's history and new items together, and keeps what later launches will need.
std::vector<ops::strided_view> device_pipeline::gather_inputs(member_state& each, ops::amount size)
{
    node& ops = *each.ops;
    const ops::stream_shape& shape = ops.shape();
    const size_t needed = size.inputs > 0 || size.outputs > 0 ? shape.history + size.inputs : 0;
    const bool downloads_input = shape.passes_through && d_edges[each.output_edges.front()].to_host;
    const bool may_borrow =
        needed > 0 && !shape.needs_own_inputs && shape.padding == 0 && !downloads_input;

    std::vector<ops::strided_view> given = input_views(each);
    std::vector<ops::device_copy> copies;
    size_t first_port = 0;
    for (ops::strided_view& group : given) {
        // The op reads its writer's buffer if that has all these ports in order, and nothing waits.
        const ops::strided_view& first = d_edges[each.input_edges[first_port]].place;
        bool borrows = may_borrow;
        for (size_t i = 0; i < group.count && borrows; ++i) {
            const ops::strided_view& place = d_edges[each.input_edges[first_port + i]].place;
            borrows = ops.d_held[first_port + i].size() == 0 && place.memory == first.memory &&
                      place.first == i * first.pitch;
        }
        if (borrows) {
            group = { first.memory, group.item_size, group.count, first.pitch };
        }
        for (size_t i = 0; i < group.count; ++i) {
            const edge_state& edge = d_edges[each.input_edges[first_port + i]];
            ops::delay_line& held = ops.d_held[first_port + i];
            held.step(edge.place, edge.fresh, ops::port_of({ group }, i), needed, size.inputs,
                      copies);

            size_t& discarding = each.ports[first_port + i].discarding;
            const size_t dropped = std::min(discarding, held.size());
            held.drop_oldest(dropped);
            discarding -= dropped;
        }
        first_port += group.count;
    }
    ops.d_copier.run(copies);
    return given;
}

void device_pipeline::move_tags(member_state& each, launch& last, const ops::tag_map& places,
                                result& outcome)
{
    using int128 = boost::multiprecision::int128_t; // 32-bit processors have none of their own.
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
            outcome.tags.emplace_back(index, tag);
        }
    };
    for (const auto& [output, tag] : last.d_added) {
        put(output, tag);
    }

    for (size_t port = 0; port < each.ports.size(); ++port) {
        auto& tags = each.ports[port].tags;
        const int64_t first = each.ports[port].next;
        const auto end =
            tags.lower_bound(uint64_t(std::max<int64_t>(first + int64_t(last.inputs), 0)));
        const tag_rule rule = tags.begin() != end ? each.hooks->tags() : tag_rule();
        for (auto tag = tags.begin(); tag != end && rule.route != tag_rule::nowhere; ++tag) {
            const int128 place = rule.follows_op
                                     ? places.first + (int128(tag->first) - first) * places.up
                                     : int128(tag->first) * rule.up + rule.down / 2;
            const uint64_t offset = rule.follows_op
                                        ? last.first_output + uint64_t(abs(place) / places.down)
                                        : uint64_t(place / rule.down);
            for (size_t output = 0; output < each.output_edges.size() && place >= 0; ++output) {
                if (rule.route == tag_rule::all_to_all || output == port) {
                    put(output, { offset, tag->second });
                }
            }
        }
        tags.erase(tags.begin(), end);
    }
}

} // namespace gr::cldsp

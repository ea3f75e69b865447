// SPDX-License-Identifier: GPL-3.0-or-later
// Where a pipeline's items lie on the device, and the memory that its transfers need.
#include "pipeline/pipeline.h"

#include "graph/lifetimes.h"
#include "ops/port_buffers.h"

namespace gr::cldsp {

namespace {

size_t input_room(const ops::stream_shape& shape, ops::amount capacity)
{
    return shape.history + capacity.inputs + shape.padding;
}

} // namespace

/*!
 * A member has a buffer in which its inputs are gathered, and one for its outputs. Those that cross
 * the bus are its own. The rest are handed on as soon as their last reader has been launched.
 */
void device_pipeline::assign_memory()
{
    const auto to_host = [&](size_t index) { return index != none && d_edges[index].to_host; };
    const auto uploaded_in_place = [&](size_t index) {
        return !d_edges[index].writer && d_edges[index].readers.size() == 1;
    };

    // A member that only regroups items passes its input on, which must then last as long.
    std::vector<size_t> last_reader(d_members.size());
    for (size_t index = d_members.size(); index-- > 0;) {
        last_reader[index] = index;
        for (const size_t output : d_members[index].output_edges) {
            for (const endpoint reader :
                 output != none ? d_edges[output].readers : std::vector<endpoint>()) {
                const bool passes_on = d_members[reader.member].ops->shape().passes_through;
                last_reader[index] = std::max(
                    last_reader[index], passes_on ? last_reader[reader.member] : reader.member);
            }
        }
    }

    std::vector<lifetime> uses;
    std::vector<size_t*> users;
    const auto add = [&](size_t& user, bool crosses, lifetime use) {
        if (crosses) {
            user = d_buffers.size();
            d_buffers.push_back({ use.first, true, use.bytes });
        } else {
            uses.push_back(use);
            users.push_back(&user);
        }
    };
    for (size_t index = 0; index < d_members.size(); ++index) {
        member_state& each = d_members[index];
        const ops::stream_shape& shape = each.ops->shape();
        const ops::amount capacity = each.ops->d_op.capacity;
        const bool uploads =
            std::any_of(each.input_edges.begin(), each.input_edges.end(), uploaded_in_place);
        const bool downloads =
            std::any_of(each.output_edges.begin(), each.output_edges.end(), to_host);
        const bool passes_on = shape.passes_through;

        each.output_items = capacity.outputs + shape.padding;
        each.input_buffers.resize(shape.inputs.size());
        each.output_buffers.resize(passes_on ? 0 : shape.outputs.size());
        for (size_t group = 0; group < each.input_buffers.size(); ++group) {
            const size_t bytes =
                ops::port_layout(shape.inputs[group], input_room(shape, capacity)).bytes;
            add(each.input_buffers[group], uploads || (passes_on && downloads),
                { index, passes_on ? last_reader[index] : index, bytes });
        }
        for (size_t group = 0; group < each.output_buffers.size(); ++group) {
            const size_t bytes = ops::port_layout(shape.outputs[group], each.output_items).bytes;
            add(each.output_buffers[group], downloads, { index, last_reader[index], bytes });
        }
        for (const size_t input : each.input_edges) {
            d_edges[input].capacity = std::max(d_edges[input].capacity, capacity.inputs);
        }
    }
    for (edge_state& each : d_edges) {
        if (!each.writer && each.readers.size() > 1) {
            const endpoint first = each.readers.front();
            const size_t item_size =
                ops::item_size_of(d_members[first.member].ops->shape().inputs, first.port);
            add(each.buffer, true,
                { first.member, 0, ops::port_layout({ item_size }, each.capacity).bytes });
        }
    }

    const size_t first_reused = d_buffers.size();
    const std::vector<size_t> assigned = assign_buffers(uses);
    for (size_t i = 0; i < uses.size(); ++i) {
        *users[i] = first_reused + assigned[i];
        d_buffers.resize(std::max(d_buffers.size(), *users[i] + 1));
        if (uses[i].bytes > d_buffers[*users[i]].bytes) {
            d_buffers[*users[i]] = { uses[i].first, false, uses[i].bytes };
        }
    }
}

void device_pipeline::open_slots(opencl::strategy kind,
                                 const std::vector<opencl::host_range>& rings)
{
    size_t up = 0;
    size_t down = 0;
    for (const edge_state& each : d_edges) {
        const endpoint end = each.writer ? *each.writer : each.readers.front();
        const node& ops = *d_members[end.member].ops;
        if (!each.writer) {
            up += each.capacity * ops::item_size_of(ops.shape().inputs, end.port);
        } else if (each.to_host) {
            down += ops.d_op.capacity.outputs * ops::item_size_of(ops.shape().outputs, end.port);
        }
    }
    d_slots.clear();
    const size_t count = rounds_in_flight(d_kernels.context());
    while (d_slots.size() < count) {
        slot next{ count > 1
                       ? std::make_unique<opencl::queue>(d_kernels.context().shared_from_this())
                       : std::make_unique<opencl::queue>(d_kernels) };
        next.transfer = opencl::make_transfer(*next.queue, kind);
        next.transfer->reserve(up, down);
        next.transfer->attach(rings);
        d_slots.push_back(std::move(next));
    }
}

//! It changes nothing if it throws.
void device_pipeline::allocate(shared_buffer& memory, size_t bytes)
{
    const opencl::placement where =
        memory.crosses ? d_slots.front().transfer->buffer_placement() : opencl::placement::device;
    std::vector<std::shared_ptr<const opencl::buffer>> copies(memory.crosses ? d_slots.size() : 1);
    for (auto& each : copies) {
        each = std::make_shared<opencl::buffer>(d_members[memory.owner].ops->d_queue, bytes, where);
    }
    if (!d_rounds.empty()) { // A round in flight may still have to download from the old ones.
        auto& retired = d_rounds.back().retired;
        retired.insert(retired.end(), memory.copies.begin(), memory.copies.end());
    }
    memory.copies = std::move(copies);
    memory.bytes = bytes;
}

size_t device_pipeline::index_of(const node& ops) const
{
    return size_t(std::find_if(d_members.begin(), d_members.end(),
                               [&](const member_state& each) { return each.ops == &ops; }) -
                  d_members.begin());
}

size_t device_pipeline::most_outputs(const node& ops) const
{
    size_t most = ops.d_op.capacity.outputs;
    for (const size_t index : d_members[index_of(ops)].output_edges) {
        most = index != none ? std::min(most, d_edges[index].most_room) : most;
    }
    return std::max(most, ops.shape().least_outputs());
}

//! Lets a setter, and not the stream, find out that there is no memory for a longer history.
void device_pipeline::make_room_for(const node& ops, const ops::stream_shape& shape,
                                    ops::amount capacity)
{
    const member_state& each = d_members[index_of(ops)];
    for (size_t group = 0; group < each.input_buffers.size(); ++group) {
        shared_buffer& memory = d_buffers[each.input_buffers[group]];
        const size_t bytes =
            ops::port_layout(shape.inputs[group], input_room(shape, capacity)).bytes;
        if (bytes > memory.bytes) {
            allocate(memory, bytes + bytes / 16); // A slider asks for a little more many times.
        }
    }
}

const opencl::buffer& device_pipeline::buffer_of(size_t index) const
{
    const auto& copies = d_buffers[index].copies;
    return *copies[d_submitted % copies.size()];
}

std::vector<ops::strided_view> device_pipeline::views_in(const std::vector<size_t>& buffers,
                                                         const std::vector<ops::port_group>& groups,
                                                         size_t items) const
{
    std::vector<ops::strided_view> all;
    for (size_t group = 0; group < buffers.size(); ++group) {
        all.push_back(ops::port_layout(groups[group], items).in(buffer_of(buffers[group])));
    }
    return all;
}

std::vector<ops::strided_view> device_pipeline::input_views(const member_state& each) const
{
    const ops::stream_shape& shape = each.ops->shape();
    return views_in(each.input_buffers, shape.inputs, input_room(shape, each.ops->d_op.capacity));
}

} // namespace gr::cldsp

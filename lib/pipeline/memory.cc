// SPDX-License-Identifier: GPL-3.0-or-later
// Where a pipeline's items lie on the device.
//
// A member has a buffer in which its inputs are gathered, and one for its outputs. Those that cross
// the bus are its own. The rest are handed on as soon as their last reader has been launched. Like
// members of a batch have slices of one buffer, and so have the outputs of a bank.
#include "pipeline/pipeline.h"

#include "graph/lifetimes.h"
#include "ops/port_buffers.h"

namespace gr::cldsp {

namespace {

size_t input_bytes(const ops::stream_shape& shape, size_t group, ops::amount capacity)
{
    return ops::port_layout(shape.inputs[group], shape.history + capacity.inputs + shape.padding)
        .bytes;
}

} // namespace

//! For each member, from when until when its inputs' buffers and its outputs' are in use.
std::vector<std::array<lifetime, 2>> device_pipeline::find_lifetimes() const
{
    // A batch's lanes run in any order, so it is one step. A fused kernel reads at its last
    // member's.
    std::vector<std::array<lifetime, 2>> found(d_members.size());
    std::vector<size_t> steps(d_members.size());
    std::vector<size_t> reads_at(d_members.size()); // What comes from outside its unit
    size_t step = 0;
    for (const stage& work : d_stages) {
        const size_t start = step += 1;
        for (const unit& each : work.units) {
            const size_t first = step;
            for (const size_t index : each.members) {
                step += work.kind == stage_plan::batch ? 0 : 1;
                steps[index] = step;
                found[index] = { { { step, step }, { step, step } } };
            }
            for (const size_t index : each.members) {
                const std::vector<size_t>& inputs = d_members[index].input_edges;
                const bool is_leaf = std::any_of(inputs.begin(), inputs.end(),
                                                 [&](size_t edge) { return !d_edges[edge].inner; });
                reads_at[index] = step;
                if (is_leaf && each.members.size() > 1 && work.kind == stage_plan::single) {
                    found[index][0] = { first + 1, step };
                }
            }
            if (work.kind == stage_plan::bank) {
                found[each.members.back()][1].first = start;
            }
        }
        for (const unit& each : work.units) { // Outputs are sent when the whole stage has run.
            found[each.members.back()][1].last = step;
        }
    }

    // A member that only regroups items passes its input on, which must then last as long.
    for (auto index = d_order.rbegin(); index != d_order.rend(); ++index) {
        size_t& last = found[*index][1].last;
        for (const size_t output : d_members[*index].output_edges) {
            for (const endpoint reader :
                 output != none ? d_edges[output].readers : std::vector<endpoint>()) {
                const bool passes_on = d_members[reader.member].ops->shape().passes_through;
                const size_t reads =
                    d_edges[output].inner ? steps[reader.member] : reads_at[reader.member];
                last = std::max({ last, reads, passes_on ? found[reader.member][1].last : 0 });
            }
        }
        if (d_members[*index].ops->shape().passes_through) {
            found[*index][0].last = std::max(found[*index][0].last, last);
        }
    }
    return found;
}

void device_pipeline::assign_memory()
{
    //! One buffer, or slices of one.
    struct request {
        lifetime use;
        size_t owner;
        bool crosses;
        std::vector<place*> users;
    };
    std::vector<request> requests;
    const std::vector<std::array<lifetime, 2>> lifetimes = find_lifetimes();
    for (stage& work : d_stages) {
        std::map<std::array<size_t, 3>, size_t> sliced;
        for (const unit& each : work.units) {
            for (size_t position = 0; position < each.members.size(); ++position) {
                const size_t index = each.members[position];
                member_state& one = d_members[index];
                const ops::stream_shape& shape = one.ops->shape();
                const auto add = [&](size_t side, size_t group, place& user, size_t bytes,
                                     bool crosses) {
                    const bool in_row =
                        work.kind == stage_plan::bank && side == 1 && index == each.members.back();
                    size_t wanted = requests.size();
                    if (work.kind == stage_plan::batch || in_row) {
                        wanted = sliced.try_emplace({ in_row ? 0 : position, side, group }, wanted)
                                     .first->second;
                    }
                    if (wanted == requests.size()) {
                        requests.push_back({ lifetimes[index].at(side), index, crosses });
                    }
                    lifetime& use = requests[wanted].use;
                    use.last = std::max(use.last, lifetimes[index].at(side).last);
                    use.bytes = std::max(use.bytes, bytes);
                    requests[wanted].users.push_back(&user);
                };
                const bool uploads = std::any_of(one.input_edges.begin(), one.input_edges.end(),
                                                 [&](size_t edge) { return is_uploaded(edge); });
                const bool downloads =
                    std::any_of(one.output_edges.begin(), one.output_edges.end(),
                                [&](size_t edge) { return is_downloaded(edge); });
                one.output_items = one.ops->capacity().outputs + shape.padding;
                one.input_buffers.resize(shape.inputs.size());
                one.output_buffers.resize(shape.passes_through ? 0 : shape.outputs.size());
                for (size_t group = 0; group < one.input_buffers.size(); ++group) {
                    add(0, group, one.input_buffers[group],
                        input_bytes(shape, group, one.ops->capacity()),
                        uploads || (shape.passes_through && downloads));
                }
                for (size_t group = 0; group < one.output_buffers.size(); ++group) {
                    add(1, group, one.output_buffers[group],
                        ops::port_layout(shape.outputs[group], one.output_items).bytes, downloads);
                }
            }
        }
        if (work.kind == stage_plan::bank) {
            const size_t last = work.members.back();
            const size_t start = lifetimes[last][1].first;
            const node& filter = *d_members[last].ops;
            requests.push_back(
                { { start, start, input_bytes(filter.shape(), 0, filter.capacity()) },
                  last,
                  false,
                  { &work.bank_input } });
        }
    }
    for (pack& each : d_packs) {
        requests.push_back({ { 0, 0, each.bytes }, each.owner, true, { &each.memory } });
    }

    std::stable_sort(requests.begin(), requests.end(), [](const request& a, const request& b) {
        return std::pair(a.crosses, a.use.first) < std::pair(b.crosses, b.use.first);
    });
    const size_t alignment = d_kernels.device().base_alignment;
    std::vector<lifetime> uses;
    for (request& each : requests) {
        if (each.users.size() > 1) {
            each.use.bytes =
                ops::divide_up(each.use.bytes, alignment) * alignment * each.users.size();
        }
        if (!each.crosses) {
            uses.push_back(each.use);
        }
    }
    std::vector<size_t> assigned = assign_buffers(uses);
    for (size_t i = 0; i < requests.size(); ++i) {
        if (requests[i].crosses) {
            assigned.push_back(d_buffers.size());
        }
        d_buffers.resize(std::max(d_buffers.size(), assigned[i] + 1));
        if (requests[i].use.bytes > d_buffers[assigned[i]].bytes) {
            d_buffers[assigned[i]] = { requests[i].owner, requests[i].crosses,
                                       requests[i].use.bytes };
        }
    }
    for (shared_buffer& each : d_buffers) {
        allocate(each, each.bytes);
    }
    for (size_t i = 0; i < requests.size(); ++i) {
        const std::vector<place*>& users = requests[i].users;
        const size_t stride = requests[i].use.bytes / users.size();
        for (size_t user = 0; user < users.size(); ++user) {
            users[user]->buffer = assigned[i];
            if (users.size() > 1) {
                users[user]->own =
                    d_buffers[assigned[i]].copies.front()->slice(user * stride, stride);
            }
        }
    }
    for (stage& work : d_stages) {
        if (work.kind == stage_plan::bank) {
            const place& row = d_members[work.members.back()].output_buffers.front();
            work.bank_outputs =
                d_buffers[row.buffer].copies.front()->slice(0, row.own.size() * work.units.size());
        }
    }
}

//! It changes nothing if it throws.
void device_pipeline::allocate(shared_buffer& memory, size_t bytes)
{
    const opencl::placement where = memory.crosses
                                        ? d_slots.front().transfers.front()->buffer_placement()
                                        : opencl::placement::device;
    std::vector<std::shared_ptr<const opencl::buffer>> copies(memory.crosses ? d_slots.size() : 1);
    for (auto& each : copies) {
        each = std::make_shared<opencl::buffer>(d_members[memory.owner].ops->d_queue, bytes, where);
        each->memory()->pin();
    }
    if (!d_rounds.empty()) { // A round in flight may still have to download from the old ones.
        auto& retired = d_rounds.back().retired;
        retired.insert(retired.end(), memory.copies.begin(), memory.copies.end());
    }
    memory.copies = std::move(copies);
    memory.bytes = bytes;
}

size_t device_pipeline::most_outputs(const node& ops) const
{
    size_t most = ops.capacity().outputs;
    for (const size_t index : d_members[ops.d_place].output_edges) {
        most = index != none ? std::min(most, d_edges[index].most_room) : most;
    }
    return std::max(most, ops.shape().least_outputs());
}

//! Lets a setter, and not the stream, find out that there is no memory for a longer history.
void device_pipeline::make_room_for(const node& ops, const ops::stream_shape& shape,
                                    ops::amount capacity)
{
    member_state& each = d_members[ops.d_place];
    for (size_t group = 0; group < each.input_buffers.size(); ++group) {
        place& memory = each.input_buffers[group];
        const size_t bytes = input_bytes(shape, group, capacity);
        if (bytes <= buffer_of(memory).size()) {
            continue;
        }
        const size_t ample = bytes + bytes / 16; // A slider asks for a little more many times.
        if (memory.own.size() > 0) {
            memory.own = opencl::buffer(ops.d_queue, ample);
        } else {
            allocate(d_buffers[memory.buffer], ample);
        }
    }
}

const opencl::buffer& device_pipeline::buffer_of(const place& memory) const
{
    const auto& copies = d_buffers[memory.buffer].copies;
    return memory.own.size() > 0 ? memory.own : *copies[d_submitted % copies.size()];
}

std::vector<ops::strided_view> device_pipeline::views_in(const std::vector<place>& buffers,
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
    return views_in(each.input_buffers, shape.inputs,
                    shape.history + each.ops->capacity().inputs + shape.padding);
}

} // namespace gr::cldsp

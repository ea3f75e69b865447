// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/batcher.h"

#include "opencl/batch_source.h"

#include <algorithm>
#include <set>

namespace gr::cldsp::opencl {

namespace {

//! The most work-groups along a launch's third dimension, on NVIDIA's GPUs.
constexpr size_t most_lanes = 65535;

//! Ops take turns with two buffers for their state, so one parameter may well have two slabs.
constexpr size_t most_slabs = 2;

} // namespace

batcher::recording::recording(batcher& owner, scratch& memory) : d_owner(owner)
{
    owner.d_scratch = &memory;
    owner.d_queue.record_with(&owner);
}

batcher::recording::~recording()
{
    d_owner.d_queue.record_with(nullptr);
    d_owner.d_width = nullptr;
    d_owner.clear();
}

void batcher::clear()
{
    d_launches.clear();
    d_arguments.clear();
    d_lanes = d_steps = { 0 };
}

void batcher::next_step(size_t lanes)
{
    d_lane_count = lanes;
    next_lane();
    d_steps.push_back(d_lanes.size() - 1);
}

void batcher::next_lane(unsigned* width)
{
    if (d_lanes.back() < d_launches.size()) {
        d_lanes.push_back(d_launches.size());
    }
    d_width = width;
}

template <class Arguments>
kernel* batcher::batch_form(const kernel& plain, size_t group_size, const Arguments& give_arguments)
{
    merged_kernels::entry*& form = d_forms[{ plain.program(), plain.name(), group_size }];
    if (form == nullptr) {
        const auto& [options, source] = d_queue.context().text_of(plain.program());
        form = &d_kernels.order(batch_source(source, plain.name(), give_arguments()), options,
                                plain.name(), group_size);
    }
    return form->get();
}

void batcher::expect(const kernel& which, size_t group_size, const std::vector<argument>& arguments)
{
    if (d_lane_count >= d_least_lanes) {
        batch_form(which, group_size, [&] { return arguments; });
    }
}

void batcher::note(kernel& which, size_t groups, size_t group_size, size_t rows,
                   const std::vector<argument>& arguments)
{
    d_launches.push_back(
        { &which, groups, group_size, rows, d_arguments.size(), arguments.size(), d_width });
    d_arguments.insert(d_arguments.end(), arguments.begin(), arguments.end());
}

std::vector<argument> batcher::arguments_of(const launch& each) const
{
    const auto first = d_arguments.begin() + std::ptrdiff_t(each.first_argument);
    std::vector<argument> own(first, first + std::ptrdiff_t(each.arguments));
    return own;
}

bool batcher::has_slices(const launch& each) const
{
    for (size_t index = 0; index < each.arguments; ++index) {
        if (const storage* const memory = memory_of(each, index);
            memory != nullptr && memory->offset() > 0) {
            return true;
        }
    }
    return false;
}

void batcher::flush()
{
    if (d_launches.empty()) {
        return;
    }
    d_queue.record_with(nullptr); // If this throws, the recording ends.
    d_lanes.push_back(d_launches.size());
    d_steps.push_back(d_lanes.size() - 1);
    std::vector<batch> like;
    for (size_t step = 0; step + 1 < d_steps.size(); ++step) {
        zip(d_steps[step], d_steps[step + 1], like);
    }

    // All buffers move before any offset goes into the table.
    for (batch& each : like) {
        const bool many = each.members.size() >= d_least_lanes;
        if (many || std::any_of(each.members.begin(), each.members.end(),
                                [&](const launch* one) { return has_slices(*one); })) {
            const launch& first = *each.members.front();
            each.merged =
                batch_form(*first.which, first.group_size, [&] { return arguments_of(first); });
        }
        if (many && each.merged != nullptr) {
            gather_buffers(each);
        }
    }
    std::vector<batch> batches;
    for (const batch& each : like) {
        split_by_slabs(each, batches);
    }
    write_table(batches);
    for (const batch& each : batches) {
        enqueue(each);
    }
    clear();
    d_queue.record_with(this);
}

//! The lane with the most launches left goes first, so that lanes which skip some fall into step.
void batcher::zip(size_t first_lane, size_t end_lane, std::vector<batch>& batches) const
{
    using range = std::pair<const launch*, const launch*>;
    std::vector<range> left;
    for (size_t lane = first_lane; lane < end_lane; ++lane) {
        left.emplace_back(d_launches.data() + d_lanes[lane], d_launches.data() + d_lanes[lane + 1]);
    }
    const auto is_shorter = [](const range& a, const range& b) {
        return a.second - a.first < b.second - b.first;
    };
    while (!left.empty()) {
        const range longest = *std::max_element(left.begin(), left.end(), is_shorter);
        if (longest.first == longest.second) {
            return;
        }
        const launch& leader = *longest.first;
        std::vector<const launch*>& members = batches.emplace_back().members;
        for (auto& [next, end] : left) {
            if (next != end && next->which->is_like(*leader.which) && next->rows == leader.rows &&
                next->group_size == leader.group_size && members.size() < most_lanes) {
                members.push_back(next++);
            }
        }
    }
}

//! In order. It stops counting at one more than most_slabs.
std::vector<const storage*> batcher::slabs_of(const batch& like, size_t parameter) const
{
    std::vector<const storage*> found;
    if (!d_arguments[like.members.front()->first_argument + parameter].is_buffer()) {
        return found;
    }
    for (size_t lane = 0; lane < like.members.size() && found.size() <= most_slabs; ++lane) {
        const storage* const memory = memory_of(*like.members[lane], parameter);
        if (memory != nullptr && memory->movable() &&
            std::find(found.begin(), found.end(), &memory->whole()) == found.end()) {
            found.push_back(&memory->whole());
        }
    }
    std::sort(found.begin(), found.end(), std::less());
    return found;
}

void batcher::gather_buffers(const batch& like)
{
    const size_t alignment = d_queue.device().base_alignment;
    const auto room_for = [&](const storage& each) {
        return (each.size() + alignment - 1) / alignment * alignment;
    };
    const launch& first = *like.members.front();
    std::vector<std::vector<const storage*>> slabs(first.arguments);
    for (size_t index = 0; index < first.arguments; ++index) {
        slabs[index] = slabs_of(like, index);
    }
    for (size_t index = 0; index < first.arguments; ++index) {
        // Ops that swap two buffers in each launch fall out of step when one sits out a round. With
        // both buffers in one slab, that no longer splits their batch.
        std::vector<size_t> parameters{ index };
        for (size_t other = index + 1; other < first.arguments; ++other) {
            if (slabs[index].size() == 2 && slabs[other] == slabs[index]) {
                parameters.push_back(other);
                slabs[other].clear();
            }
        }
        if (slabs[index].size() <= most_slabs && parameters.size() == 1) {
            continue;
        }
        std::set<const storage*> seen;
        std::vector<storage*> moving;
        size_t bytes = 0;
        for (const size_t parameter : parameters) {
            for (const launch* each : like.members) {
                storage* const memory = memory_of(*each, parameter);
                if (memory != nullptr && memory->movable() && seen.insert(memory).second) {
                    moving.push_back(memory);
                    bytes += room_for(*memory);
                }
            }
        }
        // For a moment the memory is needed twice.
        if (bytes > std::min<uint64_t>(buffer::size_limit(d_queue.device()),
                                       d_queue.device().global_memory / 16)) {
            continue;
        }
        const buffer slab(d_queue, bytes);
        size_t offset = 0;
        for (storage* each : moving) {
            each->move_to(d_queue, slab.memory(), offset);
            offset += room_for(*each);
        }
    }
}

void batcher::split_by_slabs(const batch& like, std::vector<batch>& batches) const
{
    const auto slab_of = [&](const launch& each, size_t index) {
        const storage* const memory = memory_of(each, index);
        return memory != nullptr ? &memory->whole() : nullptr;
    };
    const auto has_same_slabs = [&](const launch& a, const launch& b) {
        for (size_t index = 0; index < a.arguments; ++index) {
            if (slab_of(a, index) != slab_of(b, index)) {
                return false;
            }
        }
        return true;
    };
    const auto first = std::ptrdiff_t(batches.size());
    for (const launch* each : like.members) {
        const auto found =
            like.merged == nullptr
                ? batches.end()
                : std::find_if(batches.begin() + first, batches.end(), [&](const batch& other) {
                      return has_same_slabs(*each, *other.members.front());
                  });
        if (found == batches.end()) {
            batches.push_back({ { each }, has_slices(*each) ? like.merged : nullptr });
        } else {
            found->members.push_back(each);
            found->merged = like.merged;
        }
    }
}

void batcher::write_table(std::vector<batch>& batches)
{
    size_t words = 0;
    for (batch& each : batches) {
        const launch& first = *each.members.front();
        size_t row = 1;
        for (size_t index = 0; index < first.arguments; ++index) {
            row += words_of(d_arguments[first.first_argument + index]);
        }
        each.first_word = words;
        words += each.merged != nullptr ? row * each.members.size() : 0;
    }
    if (words == 0) {
        return;
    }
    const size_t bytes = words * sizeof(cl_uint);
    char* const table = d_scratch->take(bytes);
    char* next = table;
    const auto put = [&](const void* value, size_t count) {
        std::memcpy(next, value, count * sizeof(cl_uint));
        next += count * sizeof(cl_uint);
    };
    for (const batch& each : batches) {
        for (size_t lane = 0; each.merged != nullptr && lane < each.members.size(); ++lane) {
            const launch& member = *each.members[lane];
            const auto groups = cl_uint(member.groups);
            put(&groups, 1);
            for (size_t index = 0; index < member.arguments; ++index) {
                const argument& given = d_arguments[member.first_argument + index];
                const auto offset =
                    cl_uint(given.memory() != nullptr ? given.memory()->offset() : 0);
                put(given.is_buffer() ? static_cast<const void*>(&offset) : given.value(),
                    words_of(given));
            }
        }
    }
    if (bytes > d_table.size()) {
        d_table = buffer(d_queue, 2 * bytes);
    }
    d_queue.write(d_table, 0, table, bytes);
}

void batcher::enqueue_alone(const launch& each)
{
    std::vector<argument> arguments = arguments_of(each);
    std::map<const storage*, size_t> copied; // The parameter whose buffer has each slice's copy
    const auto copy_all = [&](bool back) {
        for (const auto [slice, index] : copied) {
            const cl::Buffer& own = d_copies[index].memory()->handle();
            d_queue.check(back ? d_queue.handle().enqueueCopyBuffer(own, slice->handle(), 0,
                                                                    slice->offset(), slice->size())
                               : d_queue.handle().enqueueCopyBuffer(
                                     slice->handle(), own, slice->offset(), 0, slice->size()),
                          "clEnqueueCopyBuffer");
        }
    };
    d_copies.resize(std::max(d_copies.size(), arguments.size()));
    for (size_t index = 0; index < arguments.size(); ++index) {
        if (const storage* const memory = memory_of(each, index);
            memory != nullptr && memory->offset() > 0) {
            buffer& copy = d_copies[copied.emplace(memory, index).first->second];
            if (copy.size() < memory->size()) {
                copy = buffer(d_queue, memory->size());
            }
            arguments[index] = { copy, memory->size() };
        }
    }
    copy_all(false);
    each.which->enqueue({ each.groups, each.rows, 1 }, each.group_size, arguments);
    copy_all(true);
}

void batcher::enqueue(const batch& each)
{
    const launch& first = *each.members.front();
    size_t groups = 0;
    for (const launch* member : each.members) {
        groups = std::max(groups, member->groups);
        if (member->width != nullptr) {
            *member->width = unsigned(each.members.size());
        }
    }
    if (each.merged == nullptr) {
        enqueue_alone(first);
        return;
    }
    std::vector<argument> arguments{ { d_table, d_table.size() }, to_uint(each.first_word) };
    for (size_t index = 0; index < first.arguments; ++index) {
        if (const argument& given = d_arguments[first.first_argument + index]; given.is_buffer()) {
            arguments.push_back(given);
        }
    }
    each.merged->enqueue({ groups, first.rows, each.members.size() }, first.group_size, arguments);
}

} // namespace gr::cldsp::opencl

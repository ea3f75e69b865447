// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/engine.h"

#include <algorithm>

namespace gr::cldsp {

namespace {

//! Telling kernels from transfers takes two extra waits, so only one launch in this many does.
constexpr uint64_t timing_interval = 32;

size_t bytes_of(const std::vector<ops::lanes>& groups, size_t items)
{
    size_t bytes = 0;
    for (const ops::lanes& group : groups) {
        bytes += group.count * items * group.item_size;
    }
    return bytes;
}

/*!
 * For each port that has a route: calls `linked(ring, ring_offset, memory, offset, bytes)` for the
 * one or two runs that it has in a device ring, and returns the pieces that it has on the host.
 */
template <class Linked>
std::vector<opencl::piece> follow(const std::vector<route>& routes,
                                  const std::vector<ops::lanes>& groups, size_t first, size_t items,
                                  const Linked& linked)
{
    std::vector<opencl::piece> pieces;
    auto next = routes.begin();
    for (const ops::lanes& group : groups) {
        const size_t bytes = items * group.item_size;
        for (size_t port = 0; port < group.count && next != routes.end() && bytes > 0;
             ++port, ++next) {
            const size_t offset = group.offset(port, first);
            if (const opencl::buffer* ring = next->device_ring) {
                const size_t head = std::min(bytes, ring->size() - next->device_offset);
                linked(*ring, next->device_offset, *group.memory, offset, head);
                linked(*ring, 0, *group.memory, offset + head, bytes - head);
            }
            if (next->host != nullptr) {
                pieces.push_back({ next->host, group.memory, offset, bytes });
            }
        }
    }
    return pieces;
}

uint64_t bytes_of(const std::vector<opencl::piece>& pieces)
{
    uint64_t bytes = 0;
    for (const opencl::piece& each : pieces) {
        bytes += each.bytes;
    }
    return bytes;
}

} // namespace

engine::engine(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
               const op_factory& make, size_t max_batch)
    : d_queue(std::move(context)),
      d_copier(d_queue),
      d_strategy(strategy),
      d_max_batch(max_batch),
      d_transfer(opencl::make_transfer(d_queue, strategy)),
      d_op(prepare(make)),
      d_workspace(make_workspace(*d_op, 1))
{
    // Some drivers finish compiling at the first launch.
    const ops::amount trial = d_op->fit({ d_op->shape().frame, capacity().outputs });
    d_op->run({ d_workspace->inputs(), d_workspace->outputs(), trial });
    d_queue.finish();
}

ops::amount engine::capacity_for(const ops::stream_shape& shape, size_t connected_inputs) const
{
    return ops::workspace::choose_capacity(shape, d_queue.device(), d_max_batch, connected_inputs);
}

std::unique_ptr<ops::op> engine::prepare(const op_factory& make) const
{
    std::unique_ptr<ops::op> made = make(d_queue);
    made->reserve(capacity_for(made->shape(), 1)); // More inputs only make launches shorter.
    return made;
}

std::unique_ptr<ops::workspace> engine::make_workspace(const ops::op& user, size_t connected_inputs)
{
    auto space = std::make_unique<ops::workspace>(d_queue, user.shape(),
                                                  capacity_for(user.shape(), connected_inputs),
                                                  connected_inputs, d_transfer->buffer_placement());
    reserve_transfers(*space);
    return space;
}

void engine::reserve_transfers(const ops::workspace& space)
{
    d_transfer->reserve(bytes_of(space.inputs(), space.capacity().inputs),
                        bytes_of(space.outputs(), space.capacity().outputs));
}

void engine::use_strategy(opencl::strategy kind)
{
    if (d_transfer->kind() != kind) {
        d_transfer = opencl::make_transfer(d_queue, kind);
    }
    reserve_transfers(*d_workspace);
}

std::string engine::begin(size_t connected_inputs, const std::vector<opencl::host_range>& rings)
{
    d_tally = {};
    const auto& groups = d_op->shape().inputs;
    if (!groups.empty() && groups.front().count == ops::port_group::any_count &&
        connected_inputs != d_connected_inputs) {
        d_workspace = make_workspace(*d_op, connected_inputs);
        d_connected_inputs = connected_inputs;
    }
    d_workspace->restart();
    d_op->restart();
    d_queue.finish();

    use_strategy(d_strategy);
    try {
        d_transfer->attach(rings);
    } catch (const device_error& error) {
        use_strategy(opencl::strategy::staged);
        return error.what();
    }
    return "";
}

void engine::end() { d_transfer->attach({}); }

ops::amount engine::launch(const std::vector<route>& inputs, const std::vector<route>& outputs,
                           ops::amount offered, const std::function<void(size_t)>& meanwhile)
{
    const size_t history = d_op->shape().history;
    const size_t held = d_workspace->held();
    const size_t most_added =
        std::min({ offered.inputs, capacity().inputs, history + capacity().inputs - held });
    const size_t usable = std::max(held + most_added, history) - history;
    const ops::amount size = d_op->fit({ usable, std::min(offered.outputs, capacity().outputs) });
    // Less than a frame is taken all the same and waits on the device: the ring may be too small
    // ever to hold a whole one.
    const size_t added = usable < d_op->shape().frame ? most_added
                         : size.inputs > 0            ? history + size.inputs - held
                                                      : 0;
    if (added == 0) {
        return {};
    }

    const bool sampled = d_tally.counts.calls % timing_interval == 0;
    const auto mark = [&] {
        if (sampled) {
            d_queue.finish();
        }
        return clock::now();
    };
    const auto began = clock::now();
    bring_in(inputs, added);
    const auto uploaded = mark();
    if (size.inputs > 0) {
        d_op->run({ d_workspace->inputs(), d_workspace->outputs(), size });
        d_op->advance(size);
    }
    d_workspace->advance(added, size.inputs);
    const auto computed = mark();
    if (meanwhile && size.outputs > 0) {
        d_queue.flush();
        meanwhile(size.outputs);
    }
    // In a sampled launch the device has finished already, so that time is the host's alone.
    const auto idle = sampled ? clock::now() - computed : clock::duration{};
    send_out(outputs, size.outputs);
    const auto took = clock::now() - began - idle;

    ++d_tally.counts.calls;
    d_tally.items += added;
    d_tally.busy += took;
    if (sampled) {
        d_tally.sampled_busy += took;
        d_tally.sampled_kernels += computed - uploaded;
    }
    return { added, size.outputs };
}

void engine::bring_in(const std::vector<route>& routes, size_t items)
{
    const auto pieces =
        follow(routes, d_workspace->inputs(), d_workspace->held(), items,
               [&](const auto& ring, size_t at, const auto& memory, size_t offset, size_t bytes) {
                   d_copier.copy(ring, at, memory, offset, bytes);
               });
    d_transfer->upload(pieces);
    d_tally.counts.bytes_to_device += bytes_of(pieces);
}

void engine::send_out(const std::vector<route>& routes, size_t items)
{
    const auto pieces =
        follow(routes, d_workspace->outputs(), 0, items,
               [&](const auto& ring, size_t at, const auto& memory, size_t offset, size_t bytes) {
                   d_copier.copy(memory, offset, ring, at, bytes);
               });
    d_transfer->download(pieces);
    d_tally.counts.bytes_from_device += bytes_of(pieces);
}

void engine::replace(std::unique_ptr<ops::op> next)
{
    std::unique_ptr<ops::workspace> space;
    if (next->shape().history != d_op->shape().history ||
        capacity_for(next->shape(), d_connected_inputs).inputs != capacity().inputs) {
        space = make_workspace(*next, d_connected_inputs);
        space->take_over(*d_workspace);
    }
    next->succeed(*d_op);
    d_queue.finish();

    d_op = std::move(next);
    if (space) {
        d_workspace = std::move(space);
    }
}

block_stats engine::stats() const
{
    using seconds = std::chrono::duration<double>;
    block_stats result = d_tally.counts;
    result.buffer_bytes = d_queue.allocated_bytes();
    result.transfer = to_string(d_transfer->kind());
    if (result.calls > 0) {
        const double busy = seconds(d_tally.busy).count();
        result.mean_batch = double(d_tally.items) / double(result.calls);
        result.kernel_seconds =
            busy * (seconds(d_tally.sampled_kernels) / seconds(d_tally.sampled_busy));
        result.transfer_seconds = busy - result.kernel_seconds;
    }
    return result;
}

} // namespace gr::cldsp

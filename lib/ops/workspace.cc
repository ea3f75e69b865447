// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/workspace.h"

#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

namespace {

//! The sizes, over a group of ports, of the largest item and of one item from every port.
struct widths {
    size_t largest = 0;
    size_t total = 0;

    explicit widths(const std::vector<port_group>& groups)
    {
        for (const port_group& group : groups) {
            largest = std::max(largest, group.item_size);
            total += group.item_size * group.count;
        }
    }

    //! Many ports share a budget of 16 times that of one.
    size_t items_within(size_t port_bytes) const
    {
        return largest == 0 ? port_bytes : std::min(port_bytes / largest, 16 * port_bytes / total);
    }
};

size_t port_count(const std::vector<port_group>& groups)
{
    size_t count = 0;
    for (const port_group& group : groups) {
        count += group.count;
    }
    return count;
}

} // namespace

// A bus reaches its speed only with megabytes a transfer. On a CPU each launch wakes the driver's
// threads several times, which must be spread over much work, but not more than fits the cache.
size_t workspace::port_bytes(const opencl::device& target)
{
    if (target.discrete()) {
        return size_t{ 16 } << 20;
    }
    return target.type == opencl::device_type::cpu ? size_t{ 4 } << 20 : size_t{ 2 } << 20;
}

amount workspace::choose_capacity(const stream_shape& shape, const opencl::device& target,
                                  size_t max_batch)
{
    if (max_batch > 0) {
        return shape.launch_of(max_batch);
    }
    const size_t bytes = port_bytes(target);
    const size_t outputs =
        std::max<size_t>(widths(shape.outputs).items_within(bytes) / shape.output_frame, 1) *
        shape.output_frame;
    size_t inputs = widths(shape.inputs).items_within(bytes);
    if (shape.most_outputs(inputs) > outputs) {
        inputs = outputs * shape.decimation / shape.interpolation;
    }
    return shape.launch_of(std::min(std::max(inputs, shape.efficient_inputs), shape.most_inputs));
}

workspace::workspace(const opencl::queue& owner, stream_shape shape, amount capacity,
                     opencl::placement where, bool with_outputs)
    : d_queue(owner),
      d_copier(owner),
      d_shape(std::move(shape)),
      d_capacity(capacity),
      d_inputs(owner, d_shape.inputs, d_shape.history + capacity.inputs + d_shape.padding, where),
      d_outputs(owner, with_outputs ? d_shape.outputs : std::vector<port_group>(),
                capacity.outputs + d_shape.padding, where),
      d_spare(owner, d_shape.history > 0 ? d_shape.inputs : std::vector<port_group>(),
              d_shape.history + d_shape.frame - 1, opencl::placement::device),
      d_held(d_shape.history - d_shape.primed)
{
}

bool workspace::has_ports_of(const stream_shape& shape) const
{
    return port_count(shape.inputs) == port_count(d_shape.inputs) &&
           port_count(shape.outputs) == port_count(d_shape.outputs);
}

bool workspace::suits(const stream_shape& shape, amount capacity, bool with_outputs) const
{
    return has_ports_of(shape) && shape.history == d_shape.history &&
           shape.frame == d_shape.frame && capacity.inputs == d_capacity.inputs &&
           capacity.outputs == d_capacity.outputs && with_outputs == !outputs().empty();
}

void workspace::restart(bool keep_history)
{
    if (keep_history) {
        d_held = std::min(d_held, d_shape.history);
        return;
    }
    d_held = d_shape.history - d_shape.primed;
    d_held_at = 0;
    for (const lanes& group : inputs()) {
        for (size_t port = 0; port < group.count; ++port) {
            d_queue.zero(*group.memory, group.offset(port), d_held * group.item_size);
        }
    }
}

void workspace::advance(size_t added, size_t used)
{
    d_held = d_held + added - used;
    d_held_at = d_held > 0 ? used : 0;
}

void workspace::settle()
{
    for (size_t i = 0; i < inputs().size() && d_held_at > 0; ++i) {
        const lanes& group = inputs()[i];
        // A copy must not overlap itself.
        if (d_held_at < d_held && d_shape.history > 0 && d_held < d_shape.history + d_shape.frame) {
            d_copier.copy(group, d_held_at, d_spare.groups().at(i), 0, d_held);
            d_copier.copy(d_spare.groups().at(i), 0, group, 0, d_held);
            continue;
        }
        // One piece, unless a setter has just made the frame shorter than what was held.
        for (size_t done = 0; done < d_held; done += d_held_at) {
            d_copier.copy(group, d_held_at + done, group, done, std::min(d_held_at, d_held - done));
        }
    }
    d_held_at = 0;
}

void workspace::append(size_t port, size_t skipped, const opencl::buffer& from, size_t offset,
                       size_t items)
{
    const lanes to = port_of(inputs(), port);
    const size_t size = to.item_size;
    if (d_held_at > 0 && d_held_at >= d_held && port_count(d_shape.inputs) == 1) {
        d_copier.keep_and_append(*to.memory, d_held_at * size, d_held * size, from, offset,
                                 items * size);
        d_held_at = 0;
        return;
    }
    settle();
    d_copier.copy(from, offset, *to.memory, to.offset(0, d_held + skipped), items * size);
}

void workspace::take_over(const workspace& previous)
{
    const size_t old_history = previous.d_shape.history;
    const bool priming = previous.d_held < old_history;
    d_held = priming ? std::min(previous.d_held, d_shape.history)
                     : previous.d_held - old_history + d_shape.history;
    const size_t kept = std::min(d_held, previous.d_held);
    for (size_t i = 0; i < inputs().size(); ++i) {
        d_copier.copy(previous.inputs().at(i), previous.d_held_at + previous.d_held - kept,
                      inputs()[i], d_held - kept, kept);
    }
}

} // namespace gr::cldsp::ops

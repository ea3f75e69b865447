// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/node.h"

#include "ops/port_buffers.h"
#include "pipeline/pipeline.h"

#include <gnuradio/cldsp/error.h>

#include <stdexcept>

namespace gr::cldsp {

namespace {

//! A history can grow by this much, or double, and lack no item. Stock's ring holds no more.
constexpr size_t spare_bytes = size_t{ 64 } << 10;

//! A launch reads what a delay line holds while it adds as much again.
size_t delay_line_room(const ops::stream_shape& shape)
{
    return 2 * (shape.history + shape.frame - 1);
}

//! Some drivers finish compiling at a kernel's first launch, and again for a much larger one.
void try_out(ops::op& op, const opencl::queue& queue, ops::amount room, size_t inputs)
{
    const ops::job_buffers buffers(queue, op.shape(), room);
    op.run(buffers.of(op.fit({ op.shape().frame, room.outputs })));
    if (inputs > op.shape().frame) {
        op.run(buffers.of(op.fit({ inputs, room.outputs })));
    }
    queue.finish();
}

} // namespace

ops::delay_line make_delay_line(const opencl::queue& owner, const ops::stream_shape& shape,
                                size_t item_size)
{
    return { owner, item_size,
             shape.history_may_grow ? std::max(spare_bytes / item_size, shape.history) : 0 };
}

node::guard::guard(const node& owner)
{
    // The node may join a pipeline, and so get another lock, while we wait for this one.
    for (;; d_lock->unlock()) {
        d_lock = std::atomic_load(&owner.d_lock);
        d_lock->lock();
        if (d_lock == std::atomic_load(&owner.d_lock)) {
            return;
        }
    }
}

node::node(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
           const op_factory& make, size_t max_batch)
    : d_home(std::move(context)), d_queue(d_home), d_strategy(strategy), d_max_batch(max_batch)
{
    d_op.queue = std::make_unique<opencl::queue>(d_home);
    d_op.op = make(*d_op.queue);
    d_stats.transfer = to_string(strategy);
    reserve(smallest_launch());
    try_out(op(), d_queue, d_op.capacity, 0);
}

block_stats node::stats() const
{
    block_stats result = d_stats;
    result.buffer_bytes = d_queue.allocated_bytes() + d_op.queue->allocated_bytes();
    result.mean_batch = result.calls > 0 ? double(d_items) / double(result.calls) : 0;
    return result;
}

void node::reserve(ops::amount capacity)
{
    if (std::exchange(d_op.dozes, false) || capacity.inputs != d_op.capacity.inputs ||
        capacity.outputs != d_op.capacity.outputs) {
        d_op.capacity = {}; // If this fails, nobody knows what the op has.
        op().reserve(shape().usable(capacity));
        d_op.capacity = capacity;
    }
}

void node::doze()
{
    if (!d_op.dozes) {
        const ops::amount capacity = d_op.capacity;
        reserve(shape().launch_of(1));
        d_op.capacity = capacity;
        d_op.dozes = true;
    }
}

void node::shrink()
{
    if (d_max_batch > 0) { // Its launches are of one size.
        return;
    }
    const guard held = lock();
    try {
        reserve(smallest_launch());
    } catch (const device_error&) { // The next pipeline reserves again, and tells of any failure.
        return;
    }
}

void node::forget()
{
    d_held.clear();
    op().forget();
    d_queue.finish();
}

void node::connect(size_t inputs, size_t outputs)
{
    const auto ports = [&] {
        return std::pair(ops::port_count(shape().inputs), ops::port_count(shape().outputs));
    };
    const auto before = ports();
    op().connect(inputs, outputs);
    d_connected = { inputs, outputs };
    if (ports() != before) {
        d_op.capacity = {};
        d_held.clear();
    }
}

//! The present capacity, or as much more as one frame of `next` needs.
ops::amount node::capacity_for(const ops::stream_shape& next) const
{
    if (d_pipeline != nullptr && next.least_outputs() > d_pipeline->most_outputs(*this)) {
        throw std::invalid_argument("that would make " + std::to_string(next.least_outputs()) +
                                    " outputs at once, and the running flowgraph has room for " +
                                    std::to_string(d_pipeline->most_outputs(*this)) +
                                    ". Stop it first.");
    }
    return { std::max(d_op.capacity.inputs, next.frame),
             std::max(d_op.capacity.outputs, next.least_outputs()) };
}

node::built_op node::build(const op_factory& make, const opencl::queue& on,
                           opencl::build_mode mode) const
{
    const size_t programs = context().programs_built();
    built_op made{ std::make_unique<opencl::queue>(on) };
    made.queue->set_building(mode);
    made.op = make(*made.queue);
    const ops::stream_shape& next = made.op->shape();
    size_t inputs = 0;
    {
        const guard held = lock();
        if (d_connected) {
            made.op->connect(d_connected->inputs, d_connected->outputs);
        }
        made.capacity = capacity_for(next);
        inputs = d_pipeline != nullptr ? d_last_inputs : 0;
    }
    made.op->reserve(next.usable(made.capacity));
    if (mode == opencl::build_mode::aside ||
        (mode == opencl::build_mode::compile && context().programs_built() > programs)) {
        ops::amount size = next.launch_of(
            std::min({ inputs, made.capacity.inputs, next.watchdog_limit(on.device()) }));
        size.outputs = std::min(size.outputs, made.capacity.outputs);
        try_out(*made.op, *made.queue, size, size.inputs);
    }
    made.queue->set_building(opencl::build_mode::compile);
    return made;
}

void node::compile(const op_factory& make) const
{
    build(make, opencl::queue(context().shared_from_this()), opencl::build_mode::aside);
}

// The lock keeps further rounds out, so the op's many small waits find the device idle.
bool node::replace(const op_factory& make, bool refit)
{
    bool fitted = true;
    try {
        install(build(make, d_queue,
                      d_pipeline != nullptr ? opencl::build_mode::cached
                                            : opencl::build_mode::compile));
    } catch (const opencl::not_compiled&) {
        install(build(make, d_queue, opencl::build_mode::general));
        fitted = false;
    }
    d_has_new_settings |= !refit;
    return fitted;
}

std::vector<ops::delay_line> node::make_delay_lines(const ops::stream_shape& of)
{
    std::vector<ops::delay_line> lines;
    for (const ops::port_group& group : of.inputs) {
        for (size_t port = 0; port < group.count; ++port) {
            lines.push_back(make_delay_line(d_queue, of, group.item_size));
        }
    }
    return lines;
}

void node::install(built_op next)
{
    const ops::stream_shape& to = next.op->shape();
    if (d_pipeline != nullptr) {
        d_pipeline->make_room_for(*this, to, next.capacity);
        d_pipeline->before_replacing(*this);
    }

    // History that goes back beyond the spare items counts as zeros.
    const bool reshaped =
        !d_held.empty() && (to.history != shape().history || to.frame != shape().frame);
    std::vector<ops::delay_line> lines =
        reshaped ? make_delay_lines(to) : std::vector<ops::delay_line>();
    for (size_t port = 0; port < std::min(lines.size(), d_held.size()); ++port) {
        const size_t held = d_held[port].size();
        const bool priming = held < shape().history;
        lines[port].assign_newest(d_held[port],
                                  priming ? std::min(held, to.history)
                                          : held - shape().history + to.history,
                                  delay_line_room(to));
    }
    next.op->inherit_state(op());
    d_queue.finish();

    std::swap(d_op, next);
    d_watchdog_limit = shape().watchdog_limit(d_queue.device(), d_sharing);
    if (reshaped) {
        d_held = std::move(lines);
    }
    if (d_pipeline != nullptr) {
        d_pipeline->after_replacing(*this);
    }
}

void node::enter(device_pipeline& owner, size_t place)
{
    {
        const guard held = lock();
        std::atomic_store(&d_lock, owner.d_lock);
    }
    d_pipeline = &owner;
    d_place = place;
    d_queue.run_on(owner.d_kernels);
    d_op.queue->run_on(owner.d_kernels);
}

void node::begin(ops::amount capacity, size_t sharing, bool resume, bool dozing)
{
    d_stats = {};
    d_sharing = sharing;
    d_watchdog_limit = shape().watchdog_limit(d_queue.device(), sharing);
    d_items = d_used = d_last_inputs = 0;
    if (dozing) {
        doze();
        d_op.capacity = capacity;
    } else {
        reserve(capacity);
    }

    const bool has_history = d_held.size() == ops::port_count(shape().inputs);
    resume &= has_history && !shape().counts_from_start;
    d_began_with_zeros = !resume && !(has_history && shape().keeps_history && !d_has_new_settings);
    if (d_began_with_zeros) {
        d_held.clear();
        std::vector<ops::delay_line> lines = make_delay_lines(shape());
        for (ops::delay_line& each : lines) {
            if (dozing) {
                each.promise(shape().history);
            } else {
                each.reserve(delay_line_room(shape()));
                each.reset(shape().history - shape().primed);
            }
        }
        d_held = std::move(lines);
    }
    if (!resume) {
        op().restart();
    }

    // GNU Radio drops what is queued when it rewires. Only the start of a frame stays, on all
    // ports.
    size_t kept = std::numeric_limits<size_t>::max();
    for (const ops::delay_line& each : d_held) {
        kept = std::min(kept, each.size());
    }
    kept = kept > shape().history
               ? shape().history + (resume ? (kept - shape().history) % shape().frame : 0)
               : kept;
    for (ops::delay_line& each : d_held) {
        each.drop_newest(each.size() - kept);
    }
}

void node::leave() noexcept
{
    d_pipeline = nullptr;
    d_queue.run_on(d_home);
    d_op.queue->run_on(d_home);
}

} // namespace gr::cldsp

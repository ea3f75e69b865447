// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/engine.h"

#include <algorithm>

namespace gr::cldsp {

namespace {

/*!
 * Telling kernels from transfers takes two extra waits, so only one launch in this many does. That
 * also bounds the launches that a linked block has in flight.
 */
constexpr uint64_t timing_interval = 32;
constexpr uint64_t linked_timing_interval = 128;

//! A smaller transfer is over sooner than the extra wait for using another queue would be.
constexpr size_t least_bytes_beside = size_t{ 1 } << 20;

//! A smaller launch takes less time than it does to send it off ahead of the rest.
constexpr size_t least_bytes_flushed = size_t{ 4 } << 20;

size_t bytes_of(const std::vector<opencl::piece>& pieces)
{
    size_t bytes = 0;
    for (const opencl::piece& each : pieces) {
        bytes += each.bytes;
    }
    return bytes;
}

opencl::piece piece_of(const void* host, const ops::lanes& port, size_t first, size_t items)
{
    return { const_cast<void*>(host), port.memory, port.offset(0, first), items * port.item_size };
}

bool is_handed_over(const wiring& ports)
{
    return ports.inputs.size() == 1 && ports.inputs.front().linked != nullptr;
}

opencl::host_range memory_of(gr::buffer& ring)
{
    return { const_cast<char*>(ring.base()), size_t(ring.bufsize()) * ring.get_sizeof_item() };
}

//! Some drivers finish compiling at a kernel's first launch, and again for a much larger one.
void try_out(ops::op& op, const ops::workspace& space, const opencl::queue& queue)
{
    for (const size_t inputs : { op.shape().frame, space.capacity().inputs }) {
        op.run({ space.inputs(), space.outputs(), op.fit({ inputs, space.capacity().outputs }) });
        if (inputs == space.capacity().inputs) {
            break;
        }
    }
    queue.finish();
}

} // namespace

engine::engine(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
               const op_factory& make, size_t max_batch)
    : d_own(std::move(context)),
      d_work(d_own),
      d_copier(d_work),
      d_strategy(strategy),
      d_max_batch(max_batch),
      d_transfer(opencl::make_transfer(d_own, strategy))
{
    d_op.queue = std::make_unique<opencl::queue>(d_own);
    d_op.op = make(*d_op.queue);
    resize(smallest_capacity(), true);
    op().run({ d_workspace->inputs(), d_workspace->outputs(),
               op().fit({ op().shape().frame, capacity().outputs }) });
    d_work.finish();
}

ops::amount engine::smallest_capacity() const
{
    return op().shape().launch_of(std::max<size_t>(d_max_batch, 1));
}

//! The present capacity, or as much more as one frame of `shape` needs.
ops::amount engine::capacity_for(const ops::stream_shape& shape) const
{
    return { std::max(capacity().inputs, shape.frame),
             std::max(capacity().outputs, shape.least_outputs()) };
}

void engine::resize(ops::amount capacity, bool own_outputs)
{
    const ops::stream_shape& shape = op().shape();
    const bool goes_on = d_workspace && d_workspace->has_ports_of(shape);
    const size_t waiting = goes_on ? waiting_inputs() : 0;
    capacity.inputs = std::max({ capacity.inputs, shape.frame, waiting }); // A setter may be ahead.
    own_outputs &= !shape.passes_through;
    if (goes_on && d_workspace->suits(shape, capacity, own_outputs)) {
        return;
    }
    // The op's own buffers must never be smaller than the workspace, whatever fails.
    const bool shrinking = d_workspace && capacity.inputs < this->capacity().inputs;
    if (!shrinking) {
        op().reserve(shape.usable(capacity));
    }
    auto space =
        std::make_unique<ops::workspace>(d_work, shape, capacity, placement(), own_outputs);
    if (goes_on) {
        space->take_over(*d_workspace);
        d_work.finish();
    }
    d_workspace = std::move(space);
    if (shrinking) {
        op().reserve(shape.usable(capacity));
    }
}

void engine::shrink() { resize(smallest_capacity(), true); }

void engine::join(const opencl::queue& shared)
{
    d_work.run_on(shared);
    d_op.queue->run_on(shared);
    d_joined = true;
}

void engine::use_strategy(opencl::strategy kind, const wiring& ports)
{
    if (d_transfer->kind() != kind) {
        d_transfer = opencl::make_transfer(d_own, kind);
    }
    size_t up = 0;
    size_t down = ports.outputs.empty() ? op().shape().outputs.front().item_size : 0;
    std::vector<opencl::host_range> rings;
    for (const input_port& port : ports.inputs) {
        up += port.linked != nullptr ? 0 : port.reader->get_sizeof_item();
        if (port.linked == nullptr && port.paced != nullptr) {
            rings.push_back(memory_of(*port.reader->buffer()));
        }
    }
    for (const output_port& port : ports.outputs) {
        down += port.on_host ? port.ring->get_sizeof_item() : 0;
        if (port.on_host && port.paced != nullptr) {
            rings.push_back(memory_of(*port.ring));
        }
    }
    up *= capacity().inputs;
    down *= capacity().outputs;
    d_transfer->reserve(up, down);
    if (d_joined) {
        // A map takes two waits, which threads could not share.
        d_shared_transfer = opencl::make_transfer(
            d_work, kind == opencl::strategy::mapped ? opencl::strategy::staged : kind);
        d_shared_transfer->reserve(std::min(up, least_bytes_beside),
                                   std::min(down, least_bytes_beside));
    }
    d_transfer->attach(rings);
}

std::string engine::begin(const wiring& ports, bool resume)
{
    d_tally = {};
    if (!resume || op().shape().counts_from_start) {
        d_workspace->restart(op().keeps_history());
        op().restart();
    }
    d_workspace->settle();
    d_work.finish();
    try {
        use_strategy(d_strategy, ports);
    } catch (const device_error& error) {
        if (d_strategy != opencl::strategy::direct) {
            throw;
        }
        use_strategy(opencl::strategy::staged, ports);
        return error.what();
    }
    return "";
}

void engine::end()
{
    const opencl::queue last(d_work);
    d_shared_transfer.reset();
    d_work.run_on(d_own);
    d_op.queue->run_on(d_own);
    d_transfer->attach({});
    if (std::exchange(d_joined, false)) {
        last.finish();
    }
}

void engine::drain() const noexcept
{
    d_work.drain();
    d_own.drain();
}

//! Those that have been taken, but not yet run.
size_t engine::waiting_inputs() const
{
    return d_workspace->held() - std::min(d_workspace->held(), op().shape().history);
}

bool engine::owes() const { return op().owes() || waiting_inputs() >= op().shape().frame; }

ops::tag_map engine::tag_places() const
{
    ops::tag_map places = op().tag_places();
    places.first += __int128_t(waiting_inputs()) * places.up;
    return places;
}

//! The next launch, and how many new inputs it takes.
std::pair<ops::amount, size_t> engine::measure(const wiring& ports, ops::amount offered) const
{
    const ops::stream_shape& shape = op().shape();
    const size_t held = d_workspace->held();
    const auto lacking = [&](size_t inputs) {
        return std::max(shape.history + inputs, held) - held;
    };
    const size_t most = std::min(capacity().inputs, shape.bearable_inputs(d_own.device()));
    const size_t most_added = std::min({ offered.inputs, most, lacking(most) });
    const size_t usable = std::max(held + most_added, shape.history) - shape.history;
    const ops::amount size = op().fit({ usable, std::min(offered.outputs, capacity().outputs) });
    // Less than a frame is taken all the same and waits on the device: the ring may be too small
    // ever to hold a whole one, and a linked writer needs its buffer back.
    const size_t spare = is_handed_over(ports) ? usable - size.inputs : usable;
    return { size, spare < shape.frame ? most_added : size.inputs > 0 ? lacking(size.inputs) : 0 };
}

ops::amount engine::launch(const wiring& ports, const destination& results, ops::amount offered)
{
    std::vector<way> ways = choose_ways(ports, offered.inputs);
    std::unique_lock<std::mutex> uploading;
    if (std::count(ways.begin(), ways.end(), way::upload_and_share) > 0) {
        uploading = std::unique_lock(*ports.uploads);
        ways = choose_ways(ports, offered.inputs); // Another reader may have been first.
    }

    auto [size, added] = measure(ports, offered);
    if (added == 0 && size.outputs == 0) {
        return {};
    }

    const bool sampled =
        d_tally.counts.calls % (d_joined ? linked_timing_interval : timing_interval) == 0;
    const auto mark = [&] {
        if (sampled) {
            d_work.finish();
        }
        return clock::now();
    };
    const auto began = clock::now();
    const auto handed = size.inputs == added ? handed_input(ports, added) : std::nullopt;
    if (!handed) {
        bring_in(ports, ways, added);
    }
    uploading = {};
    const auto uploaded = mark();

    const std::vector<ops::lanes> given = handed ? std::vector{ *handed } : d_workspace->inputs();
    const bool passing = op().shape().passes_through;
    const std::vector<ops::lanes> made =
        passing
            ? std::vector{ ops::lanes{ given.front().memory, op().shape().outputs.front().item_size,
                                       1, size.outputs } }
        : ports.onward != nullptr && ports.onward->hands_over() ? ports.onward->free_slot()
                                                                : d_workspace->outputs();
    if (size.inputs > 0 || size.outputs > 0) {
        op().run({ given, made, size });
        size.outputs = op().yield(size);
        op().advance(size);
    }
    d_workspace->advance(added, size.inputs);
    if (!is_handed_over(ports) && !passing) {
        d_workspace->settle(); // Otherwise the next launch does it.
    }
    const auto release = [taken = added](const input_port& port) {
        return [&port, end = port.position() + taken] { port.release_to(end); };
    };
    for (const input_port& port : ports.inputs) {
        if (!(passing && handed)) {
            release(port)(); // Its writer can go on during our download.
        }
    }
    const auto computed = mark();

    if (results.meanwhile && size.outputs > 0) {
        d_work.flush();
        results.meanwhile(size.outputs);
    }
    // In a sampled launch the device has finished already, so that time is the host's alone.
    const auto idle = sampled ? clock::now() - computed : clock::duration{};
    send_out(ports, made, results, size.outputs);
    if (passing && handed) {
        ports.onward->when_returned(release(ports.inputs.front()));
    }
    const auto took = clock::now() - began - idle;

    d_last_inputs = added;
    ++d_tally.counts.calls;
    d_tally.items += added;
    d_tally.busy += took;
    if (sampled) {
        d_tally.sampled_busy += took;
        d_tally.sampled_kernels += computed - uploaded;
    }
    return { added, size.outputs };
}

//! Also cuts `offered` down to what the ways chosen can give.
auto engine::choose_ways(const wiring& ports, size_t& offered) const -> std::vector<way>
{
    std::vector<way> ways;
    std::vector<const link*> filled;
    for (const input_port& port : ports.inputs) {
        const link* const shared = port.shared_upload;
        const uint64_t there = shared != nullptr ? shared->written() : 0;
        if (port.linked != nullptr) {
            ways.push_back(way::from_writer);
        } else if (shared == nullptr || port.position() > there) { // The second has skipped some.
            ways.push_back(way::upload);
        } else if (port.position() < there) {
            ways.push_back(way::from_shared_upload);
            offered = std::min<uint64_t>(offered, there - port.position());
        } else if (std::count(filled.begin(), filled.end(), shared) > 0) {
            ways.push_back(way::from_shared_upload);
        } else {
            ways.push_back(way::upload_and_share);
            filled.push_back(shared);
        }
    }
    return ways;
}

//! The writer's own buffer, if the op can read these items straight from it.
std::optional<ops::lanes> engine::handed_input(const wiring& ports, size_t items) const
{
    if (!is_handed_over(ports) || items == 0 || d_workspace->held() > 0 ||
        op().shape().needs_own_inputs || op().shape().padding > 0) {
        return {};
    }
    // Others may be reading that buffer, so it cannot go to the host on our own queue.
    if (op().shape().passes_through && ports.outputs.front().on_host) {
        return {};
    }
    const input_port& port = ports.inputs.front();
    const link::run found = port.linked->find(port.port, port.position(), items);
    if (found.offset > 0 || found.items < items) {
        return {};
    }
    return ops::lanes{ found.memory, port.reader->get_sizeof_item(), 1, items };
}

/*!
 * Among linked blocks a large transfer goes to the block's own queue, where it runs beside the
 * others' kernels and the other direction. The host waits before and after, so no buffer is in use
 * on two queues.
 */
bool engine::goes_beside(const std::vector<opencl::piece>& pieces) const
{
    return d_joined && bytes_of(pieces) >= least_bytes_beside;
}

void engine::bring_in(const wiring& ports, const std::vector<way>& ways, size_t items)
{
    if (items == 0 || !is_handed_over(ports)) {
        d_workspace->settle();
    }
    const size_t first = d_workspace->held();
    std::vector<opencl::piece> pieces;
    for (size_t i = 0; i < ways.size() && items > 0; ++i) {
        if (ways[i] == way::upload || ways[i] == way::upload_and_share) {
            pieces.push_back(piece_of(ports.inputs[i].reader->read_pointer(),
                                      ops::port_of(d_workspace->inputs(), i), first, items));
        }
    }
    if (goes_beside(pieces)) {
        if (op().shape().passes_through) { // Other launches end with a wait for this buffer.
            d_work.finish();
        }
        d_transfer->upload(pieces);
        d_own.finish();
    } else {
        transfer_in_line().upload(pieces);
    }
    d_tally.counts.bytes_to_device += bytes_of(pieces);

    for (size_t i = 0; i < ways.size(); ++i) {
        const input_port& port = ports.inputs[i];
        const link* const from = ways[i] == way::from_writer          ? port.linked
                                 : ways[i] == way::from_shared_upload ? port.shared_upload
                                                                      : nullptr;
        if (ways[i] == way::upload_and_share) {
            port.shared_upload->add(d_copier, { ops::port_of(d_workspace->inputs(), i) }, first,
                                    items);
        }
        for (size_t done = 0; from != nullptr && done < items;) {
            const link::run next = from->find(port.port, port.position() + done, items - done);
            d_workspace->append(i, done, *next.memory, next.offset, next.items);
            done += next.items;
        }
    }
}

void engine::send_out(const wiring& ports, const std::vector<ops::lanes>& made,
                      const destination& results, size_t items)
{
    std::vector<opencl::piece> pieces;
    for (size_t i = 0; i < results.host.size() && items > 0; ++i) {
        if (results.host[i] != nullptr) {
            pieces.push_back(piece_of(results.host[i], ops::port_of(made, i), 0, items));
        }
    }
    if (ports.onward != nullptr) {
        ports.onward->add(d_copier, made, 0, items);
        const bool uploads = std::any_of(ports.inputs.begin(), ports.inputs.end(),
                                         [](const input_port& port) { return !port.linked; });
        if (pieces.empty() && !uploads) {
            if (items * made.front().item_size >= least_bytes_flushed) {
                d_work.flush(); // It is worth starting while the bus is busy with others.
            }
            return; // Whichever block brings the results back will wait for this launch too.
        }
    }
    // Readers are told only when this returns, so they are not using a slot that was just filled.
    if (goes_beside(pieces)) {
        d_work.finish();
        d_transfer->download(pieces);
    } else {
        transfer_in_line().download(pieces);
    }
    d_tally.counts.bytes_from_device += bytes_of(pieces);
}

engine::built_op engine::prepare(const op_factory& make) const
{
    built_op made{ std::make_unique<opencl::queue>(context().shared_from_this()) };
    const size_t programs = context().programs_built();
    made.queue->compile_aside(d_last_inputs > 0);
    made.op = make(*made.queue);
    const ops::stream_shape& shape = made.op->shape();
    made.op->reserve(shape.usable(capacity_for(shape)));
    if (shape.history != op().shape().history || context().programs_built() > programs) {
        ops::amount size = shape.launch_of(std::min<size_t>(
            { d_last_inputs, capacity().inputs, shape.bearable_inputs(d_own.device()) }));
        size.outputs = std::min(size.outputs, capacity_for(shape).outputs);
        try_out(*made.op, ops::workspace(*made.queue, shape, size, opencl::placement::device),
                *made.queue);
    }
    made.queue->compile_aside(false);
    return made;
}

void engine::replace(built_op next)
{
    next.queue->run_on(d_work);
    std::unique_ptr<ops::workspace> space;
    const ops::stream_shape& shape = next.op->shape();
    const bool own_outputs = !d_workspace->outputs().empty();
    if (!d_workspace->suits(shape, capacity_for(shape), own_outputs)) {
        space = std::make_unique<ops::workspace>(d_work, shape, capacity_for(shape), placement(),
                                                 own_outputs);
        space->take_over(*d_workspace);
    }
    next.op->succeed(op());
    d_work.finish();

    std::swap(d_op, next);
    if (space) {
        d_workspace = std::move(space);
    }
}

block_stats engine::stats() const
{
    using seconds = std::chrono::duration<double>;
    block_stats result = d_tally.counts;
    result.buffer_bytes =
        d_work.allocated_bytes() + d_own.allocated_bytes() + d_op.queue->allocated_bytes();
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

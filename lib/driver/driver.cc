// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/driver.h"

#include "driver/contexts.h"
#include "driver/settings.h"
#include "opencl/fork.h"
#include "ops/numbers.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>

#include <algorithm>
#include <limits>

namespace gr::cldsp {

namespace {

constexpr int largest_batch = 1 << 28;
constexpr size_t unlimited = std::numeric_limits<int>::max();

//! Backlogs grow with the rate. They never would, if even the least of them took this long.
constexpr std::chrono::milliseconds slow_launch{ 20 };

//! How often a block that waits for input looks at its rings, in milliseconds.
constexpr unsigned usual_poll = 100;
constexpr unsigned sibling_poll = 2;

engine make_engine(const std::string& device, size_t max_batch, const op_factory& make_op)
{
    std::shared_ptr<opencl::context> context = context_for(device);
    const auto strategy = opencl::choose_strategy(context->device(), setting("transfer"));
    return { std::move(context), strategy, make_op, max_batch };
}

//! A launch is worth making at once if it is a fair share of the most that it could be.
size_t ample(size_t capacity, size_t window) { return std::min(capacity / 2, window / 3); }

} // namespace

std::unique_ptr<driver> driver::make(const std::string& name, const std::string& device,
                                     int max_batch, const op_factory& make_op)
{
    return naming_errors(name, [&] {
        const size_t batch = ops::in_range("max_batch", max_batch, 0, largest_batch);
        return std::unique_ptr<driver>(new driver(name, device, batch, make_op));
    });
}

driver::driver(std::string name, const std::string& device, size_t max_batch,
               const op_factory& make_op)
    : d_name(std::move(name)),
      d_engine(make_engine(device, max_batch, make_op)),
      d_shape(d_engine.op().shape())
{
    note_sizes();
}

void driver::rethrow_named(const std::string& name)
{
    const std::string prefix = "cldsp." + name + ": ";
    try {
        throw;
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(prefix + error.what());
    } catch (const build_error& error) {
        throw build_error(prefix + error.what(), error.code());
    } catch (const device_error& error) {
        throw device_error(prefix + error.what(), error.code());
    }
}

std::unique_lock<std::mutex> driver::lock_engine() const
{
    opencl::require_own_drivers();
    // A busy block takes the mutex again within a microsecond. The turnstile lets a setter in.
    const std::lock_guard turn(d_turnstile);
    return std::unique_lock(d_engine_mutex);
}

void driver::note_sizes(bool slow)
{
    const ops::stream_shape& shape = d_engine.op().shape();
    const size_t inputs = std::max(shape.frame, slow ? shape.efficient_inputs : 1);
    d_least_inputs = inputs;
    d_least_outputs = shape.most_outputs(inputs);
}

void driver::replace_op(const op_factory& make_op, std::optional<gr::tag_t> announcement)
{
    naming_errors(d_name, [&] {
        opencl::require_own_drivers();
        std::unique_ptr<ops::op> next = d_engine.prepare(make_op);
        const auto lock = lock_engine();
        d_engine.replace(std::move(next));
        note_sizes();
        if (announcement) {
            d_announcement = std::move(announcement);
        }
    });
}

const driver* driver::of(gr::block& other)
{
    const auto* const ours = dynamic_cast<const block*>(&other);
    return ours != nullptr ? ours->d_driver.get() : nullptr;
}

const opencl::buffer& driver::device_ring(const gr::buffer& ring) const
{
    return d_device_rings.at(&ring);
}

void driver::attach(block& owner)
{
    d_block = &owner;
    d_rate = { d_shape.interpolation, d_shape.decimation };
    use_true_rates();
}

void driver::note_users_wishes()
{
    if (d_block->history() != 1) {
        throw std::invalid_argument("set_history() does not apply to this block, which keeps its "
                                    "history on the device. Put a stock delay block ahead of it.");
    }
    if (size_t(d_block->output_multiple()) != d_declared_multiple) {
        d_multiple = d_block->output_multiple();
    }
    if (const ratio now{ d_block->relative_rate_i(), d_block->relative_rate_d() };
        now != d_declared_rate) {
        d_rate = now;
    }
}

void driver::declare(size_t multiple, ratio rate)
{
    d_block->set_output_multiple(int(multiple));
    d_block->set_relative_rate(rate.first, rate.second);
    d_declared_multiple = multiple;
    d_declared_rate = { d_block->relative_rate_i(), d_block->relative_rate_d() };
}

void driver::use_true_rates()
{
    if (d_block->output_signature()->max_streams() == 0) {
        declare(1, { 1, 1 });
        return;
    }
    const bool fixed_yield = d_shape.frame % d_shape.decimation == 0;
    const size_t own = fixed_yield ? d_shape.most_outputs(d_shape.frame) : d_shape.output_frame;
    declare(d_multiple > 1 ? size_t{ d_multiple } : own, d_rate);
}

void driver::enlarge_rings(int inputs, int outputs)
{
    // GNU Radio makes every ring twice what the output multiple and the rate call for. Both are
    // false from here until start(): a large multiple that stayed would lose the stream's tail.
    const auto lock = naming_errors(d_name, [&] { return lock_engine(); });
    naming_errors(d_name, [&] { note_users_wishes(); });
    const ops::amount capacity = d_engine.capacity_for(d_engine.op().shape(), inputs);
    size_t multiple = outputs > 0 ? capacity.outputs : capacity.inputs;
    for (int port = 0; port < outputs; ++port) {
        d_block->expand_minmax_buffer(port);
        if (const long most = d_block->max_output_buffer(port); most > 0) {
            multiple = std::min<size_t>(multiple, most / 2);
        }
    }
    multiple = std::max(multiple, d_shape.most_outputs(d_shape.frame) + d_multiple - 1);
    declare(multiple, { multiple, capacity.inputs });
}

void driver::start()
{
    use_true_rates();
    d_failed = false;
    d_unreported = 0;
    try {
        connect();
        hint_at_sharing();
    } catch (const std::exception& error) {
        fail(error); // An exception from start() would hang the flowgraph.
    }
}

void driver::connect()
{
    const auto lock = lock_engine();
    d_error.clear();
    d_linked_inputs.clear();
    d_linked_outputs.clear();
    d_device_rings.clear();

    const gr::block_detail_sptr detail = d_block->detail();
    if (!detail) {
        throw std::logic_error("start() is for the scheduler to call");
    }
    std::vector<opencl::host_range> host_rings;
    const auto use_on_host = [&](const edge& each) {
        if (each.ordinary()) {
            host_rings.push_back(each.memory());
        }
    };
    for (int i = 0; i < detail->ninputs(); ++i) {
        const input_port& port = d_inputs.emplace_back(*this, detail->input(i));
        d_linked_inputs.push_back(port.linked());
        if (!port.linked()) {
            use_on_host(port.source());
        }
    }
    for (int i = 0; i < detail->noutputs(); ++i) {
        const output_port& port = d_outputs.emplace_back(*this, detail->output(i));
        d_linked_outputs.push_back(port.linked());
        if (port.linked()) {
            d_device_rings[&port.target().ring()] =
                opencl::buffer(d_engine.queue(), port.target().bytes());
        }
        if (port.on_host()) {
            use_on_host(port.target());
        }
    }

    const bool siblings = std::any_of(d_inputs.begin(), d_inputs.end(), [](const input_port& port) {
        return port.guards_siblings();
    });
    // The scheduler also rests a source for this long if it made nothing, but work() has waited.
    d_block->set_blkd_input_timer_value(d_inputs.empty() ? 0
                                        : siblings       ? sibling_poll
                                                         : usual_poll);

    const std::string refusal = d_engine.begin(d_inputs.size(), host_rings);
    if (!refusal.empty()) {
        d_block->d_logger->warn("using staged transfers, which are slower: {}", refusal);
    }
    d_capacity = d_engine.capacity();
}

void driver::hint_at_sharing() const
{
    static std::atomic<bool> given{ false };
    for (const input_port& port : d_inputs) {
        const driver* const writer = port.source().writer();
        if (writer != nullptr && &writer->context() != &context() &&
            writer->context().device().id == context().device().id && !given.exchange(true)) {
            d_block->d_logger->info(
                "samples from {} go to the host and back. To keep them on the device, make both "
                "blocks inside cldsp.shared_context(), add an OpenCL Shared Context block in GRC, "
                "or set CLDSP_SHARE_CONTEXT=1.",
                writer->d_name);
        }
    }
}

void driver::stop()
{
    const auto lock = lock_engine();
    d_engine.end();
    d_inputs.clear();
    d_outputs.clear();
}

void driver::forecast(std::vector<int>& required)
{
    std::fill(required.begin(), required.end(), 0);
    if (d_failed) {
        return;
    }
    // While an input is empty only this is called, so it must tend the ballast too.
    const auto now = pacing_clock::now();
    const bool starved = std::any_of(d_inputs.begin(), d_inputs.end(), [](const input_port& port) {
        return port.available().first == 0;
    });
    bool released = false;
    auto next = required.begin();
    for (input_port& port : d_inputs) {
        const size_t before = port.ballast();
        port.consume(0, now, starved);
        released |= port.ballast() < before;
        // One new item is enough. Asking for more could lose the tail or deadlock a fork.
        *next++ = int(port.ballast()) + 1;
    }
    if (released) {
        d_block->detail()->d_tpb.notify_upstream(d_block->detail().get());
    }
}

int driver::work(int noutput_items)
{
    if (d_failed) {
        return block::WORK_DONE;
    }
    try {
        const auto now = pacing_clock::now();
        // A cap on the calls that is below the multiple comes here as zero.
        const size_t least = d_outputs.empty() ? 1 : d_shape.most_outputs(d_shape.frame);
        const offer found = survey(std::max<size_t>(noutput_items, least), now);
        if (found.items.outputs < least) {
            if (found.readers_done) {
                return block::WORK_DONE;
            }
            wait_for_neighbour(true, std::chrono::milliseconds(50));
            return 0;
        }
        if (found.few_inputs || found.little_room) {
            const auto wait = d_gatherer.patience(now, found.few_inputs ? found.items.inputs
                                                                        : found.items.outputs);
            if (wait.count() > 0) {
                wait_for_neighbour(!found.few_inputs, wait);
                return 0;
            }
        }
        return launch(found.items, now);
    } catch (const std::exception& error) {
        fail(error);
        return block::WORK_DONE;
    }
}

driver::offer driver::survey(size_t noutput_items, pacing_clock::time_point now)
{
    offer found{ { unlimited, unlimited } };
    size_t scheduler_most = unlimited;
    for (output_port& port : d_outputs) {
        const output_port::space space = port.measure(now);
        found.items.outputs =
            std::min(found.items.outputs, space.room - std::min(space.room, d_unreported));
        found.little_room |= space.room < ample(d_capacity.outputs, space.window);
        found.readers_done |= space.done;
        scheduler_most = std::min({ scheduler_most, space.room, port.target().items() / 2 });
    }
    for (const input_port& port : d_inputs) {
        const auto [items, last] = port.available();
        found.items.inputs = std::min(found.items.inputs, items);
        found.few_inputs |= !last && items < ample(d_capacity.inputs, port.window());
    }

    // Where the user has capped the calls, no wait could make a launch larger than that.
    if (d_outputs.empty()) {
        found.few_inputs &= noutput_items >= found.items.inputs;
        found.items.inputs = std::min(found.items.inputs, noutput_items);
    } else if (noutput_items + d_block->output_multiple() <= scheduler_most) {
        found.little_room = false;
        found.few_inputs &= d_shape.most_outputs(found.items.inputs) < noutput_items;
    }
    if (!d_outputs.empty()) {
        found.items.outputs = std::min(found.items.outputs, noutput_items);
    }
    if (d_inputs.empty()) {
        found.items.inputs = found.items.outputs;
    }
    return found;
}

void driver::wait_for_neighbour(bool downstream, pacing_clock::duration longest) const
{
    // Stopping the flowgraph must not unwind out of work(): the scheduler would count the rings as
    // in use for ever, and deadlock on them after unlock(). It sees the request when we return.
    const boost::this_thread::disable_interruption uninterrupted;
    // The scheduler's own signals, which it cleared before it looked at the rings.
    gr::tpb_detail& signals = d_block->detail()->d_tpb;
    gr::thread::scoped_lock lock(signals.mutex);
    if (!(downstream ? signals.output_changed : signals.input_changed)) {
        const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(longest).count();
        (downstream ? signals.output_cond : signals.input_cond)
            .timed_wait(lock, boost::posix_time::microseconds(microseconds));
    }
}

int driver::launch(ops::amount offered, pacing_clock::time_point now)
{
    if (offered.inputs == 0) {
        return 0;
    }
    offered.inputs = d_block->before_launch(offered.inputs);

    std::vector<route> inputs;
    for (const input_port& port : d_inputs) {
        inputs.push_back(port.next_items());
    }
    std::vector<route> outputs;
    for (const output_port& port : d_outputs) {
        outputs.push_back(port.next_items(d_unreported));
    }

    auto lock = lock_engine();
    d_capacity = d_engine.capacity();
    std::function<void(size_t)> meanwhile;
    if (outputs.empty()) {
        meanwhile = [this](size_t results) { d_block->during_launch(results); };
        d_results.resize(d_capacity.outputs * d_shape.outputs.front().item_size);
        outputs.push_back({ d_results.data() });
    }
    const ops::amount done = d_engine.launch(inputs, outputs, offered, meanwhile);
    note_sizes(pacing_clock::now() - now > slow_launch);
    auto announcement = done.outputs > 0 ? std::exchange(d_announcement, {}) : std::nullopt;
    lock.unlock();

    if (announcement) {
        announcement->offset = items_made();
        d_block->add_item_tag(0, *announcement);
    }
    d_gatherer.launched(now);
    for (input_port& port : d_inputs) {
        port.consume(done.inputs, now);
    }
    if (done.outputs > 0) {
        d_block->after_launch(done.outputs, d_results.data());
    }
    if (d_outputs.empty()) {
        return 0;
    }
    const size_t made = d_unreported + done.outputs;
    d_unreported = made % d_multiple;
    return int(made - d_unreported);
}

void driver::fail(const std::exception& error)
{
    d_failed = true;
    d_block->d_logger->error("the stream ends here: {}", error.what());
    const auto lock = lock_engine();
    d_engine.queue().drain();
    d_error = error.what();
}

block_stats driver::stats() const
{
    const auto lock = lock_engine();
    block_stats result = d_engine.stats();
    result.linked_inputs = d_linked_inputs;
    result.linked_outputs = d_linked_outputs;
    return result;
}

std::string driver::last_error() const
{
    const auto lock = lock_engine();
    return d_error;
}

} // namespace gr::cldsp

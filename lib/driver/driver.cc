// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/driver.h"

#include "driver/compile_notice.h"
#include "driver/contexts.h"
#include "driver/plan.h"
#include "driver/settings.h"
#include "opencl/fork.h"
#include "ops/numbers.h"
#include "runtime/failures.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>

#include <algorithm>
#include <limits>
#include <thread>

namespace gr::cldsp {

namespace {

constexpr int largest_batch = 1 << 28;
constexpr int largest_call = 1 << 30;
constexpr size_t fed_call_bytes = size_t{ 4 }
                                  << 20; //!< The most that a stock writer gives us at once
constexpr size_t unlimited = std::numeric_limits<int>::max();

//! How long a block that cannot go on sleeps at most. On a loop it must look for deadlocks too.
constexpr std::chrono::milliseconds usual_nap{ 50 };
constexpr std::chrono::milliseconds loop_nap{ 10 };
constexpr std::chrono::milliseconds loop_gathering{ 1 };

//! A block that has gathered input for this long looks at it ever more seldom.
constexpr std::chrono::milliseconds least_rest{ 1 };

engine make_engine(const std::string& device, size_t max_batch, const op_factory& make_op)
{
    std::shared_ptr<opencl::context> context = context_for(device);
    const auto strategy = opencl::choose_strategy(context->device(), setting("transfer"));
    const compile_notice notice(context->device().name);
    return { std::move(context), strategy, make_op, max_batch };
}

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
    note_op();
}

//! Hold the engine's mutex.
void driver::note_op()
{
    const ops::stream_shape& now = d_engine.op().shape();
    d_efficient_inputs = std::max(now.frame, now.efficient_inputs);
    d_efficient_outputs = now.most_outputs(now.elastic ? now.frame : d_efficient_inputs.load());
    d_least_outputs = now.least_outputs();
    d_owes = d_engine.owes();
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

void driver::replace_op(const op_factory& make_op, std::optional<gr::tag_t> announcement)
{
    naming_errors(d_name, [&] {
        opencl::require_own_drivers();
        const std::lock_guard changing(d_change_mutex);
        engine::built_op next = d_engine.prepare(make_op);
        const ops::stream_shape wanted = next.op->shape();
        if (const size_t most = d_most_outputs; most > 0 && wanted.least_outputs() > most) {
            throw std::invalid_argument(
                "that would make " + std::to_string(wanted.least_outputs()) +
                " outputs at once, and the running flowgraph has room for " + std::to_string(most) +
                ". Stop it first.");
        }
        const auto lock = lock_engine();
        d_engine.replace(std::move(next));
        note_op();
        if (announcement) {
            d_announcement = std::move(announcement);
        }
    });
}

driver* driver::of(gr::block& other)
{
    const auto* const ours = dynamic_cast<const block*>(&other);
    return ours != nullptr ? ours->d_driver.get() : nullptr;
}

ops::stream_shape driver::shape() const
{
    const auto lock = lock_engine();
    return d_engine.op().shape();
}

ops::amount driver::least_launch() const
{
    return { d_efficient_inputs, d_efficient_outputs + d_multiple - 1 };
}

size_t driver::ring_limit(size_t port) const
{
    return port < d_ring_limits.size() ? d_ring_limits[port] : unlimited;
}

void driver::attach(block& owner)
{
    d_block = &owner;
    declare_rates();
    if (d_shape.elastic) {
        take_over_tags();
    }
}

//! A rate that the user has set stands until the op's changes. Returns whether it has.
bool driver::declare_new_rate()
{
    const std::pair<uint64_t, uint64_t> rate(d_shape.interpolation, d_shape.decimation);
    if (std::exchange(d_declared_rate, rate) == rate) {
        return false;
    }
    d_block->set_relative_rate(rate.first, rate.second);
    return true;
}

void driver::declare_rates()
{
    declare_new_rate();
    if (d_block->output_signature()->max_streams() == 0) { // Its results are messages.
        d_block->set_relative_rate(1.0);
        d_declared_multiple = 1;
    } else if (d_multiple > 1) {
        d_declared_multiple = d_multiple;
    } else {
        const bool fixed_yield = d_shape.frame % d_shape.decimation == 0;
        d_declared_multiple = fixed_yield ? d_shape.least_outputs() : d_shape.output_frame;
    }
    d_block->set_output_multiple(int(d_declared_multiple));
}

void driver::before_start(int inputs, int outputs)
{
    naming_errors(d_name, [&] {
        opencl::require_own_drivers();
        if (d_block->history() != 1) {
            throw std::invalid_argument(
                "set_history() does not apply to this block, which keeps its history on the "
                "device. Put a stock delay block ahead of it.");
        }
    });
    if (d_plan) { // The last start failed before this block's thread ran.
        stop();
    }
    with_engine([&](engine& own) {
        naming_errors(d_name, [&] { own.op().connect(inputs, outputs); });
        d_shape = own.op().shape();
        note_op();
    });
    restore_rate();
    if (size_t(d_block->output_multiple()) != d_declared_multiple) {
        d_multiple = d_block->output_multiple();
    }
    declare_rates();

    // GNU Radio is about to overwrite each limit with the size that it chooses.
    d_ring_limits.resize(std::max<size_t>(outputs, d_ring_limits.size()), unlimited);
    d_ring_sizes.resize(d_ring_limits.size());
    for (int port = 0; port < outputs; ++port) {
        d_block->expand_minmax_buffer(port);
        const long limit = d_block->max_output_buffer(port);
        if (limit != d_ring_sizes[port]) {
            d_ring_limits[port] = limit > 0 ? limit : unlimited;
        }
    }
    ask_for_large_calls(outputs);
}

/*!
 * GNU Radio caps each block's calls, for good, at the size of the ring that it is about to make for
 * it, unless there is a cap already. So ours get one, and a false rate until start() has it make
 * large rings for the blocks that feed us.
 */
void driver::ask_for_large_calls(int outputs)
{
    if (outputs > 0 && !d_block->is_set_max_noutput_items()) {
        d_block->set_max_noutput_items(largest_call);
    }
    if (!d_shape.inputs.empty()) {
        size_t items = max_batch() > 0 ? 2 * max_batch() : unlimited;
        items = std::min(items, fed_call_bytes / d_shape.inputs.front().item_size);
        for (const size_t limit :
             d_ring_limits) { // Who limits this block's rings wants them small.
            items = limit < unlimited ? 0 : items;
        }
        const double rate = 2.0 * double(d_declared_multiple) / double(items + 1);
        if (items > 0 && rate < d_block->relative_rate()) {
            d_true_rate = { d_block->relative_rate_i(), d_block->relative_rate_d() };
            d_block->set_relative_rate(uint64_t{ 2 * d_declared_multiple }, uint64_t{ items });
        }
    }
}

void driver::restore_rate()
{
    if (const auto rate = std::exchange(d_true_rate, {})) {
        d_block->set_relative_rate(rate->first, rate->second);
    }
}

void driver::note_old_rings()
{
    const gr::block_detail_sptr detail = d_block->detail();
    for (int port = 0; port < std::min(detail->noutputs(), int(d_ring_sizes.size())); ++port) {
        d_ring_sizes[port] = d_block->max_output_buffer(port);
    }
    // unlock() keeps the readers of the inputs that it leaves alone. A fresh start has new ones.
    d_resumes = size_t(detail->ninputs()) == d_last_readers.size() && !d_last_readers.empty();
    for (size_t port = 0; port < d_last_readers.size() && d_resumes; ++port) {
        d_resumes = d_last_readers[port].lock() == detail->input(port);
    }
    d_last_readers.clear();
}

void driver::take_part(std::shared_ptr<plan> shared, size_t node, const std::string& failure)
{
    d_plan = std::move(shared);
    d_node = node;
    d_plan_failure = failure;
    const size_t capacity = with_engine([](engine& own) { return own.capacity().outputs; });
    d_most_outputs = std::max<size_t>(std::min(capacity, ring_limit(0) / 2), d_least_outputs);
}

void driver::start()
{
    restore_rate();
    try {
        if (!d_block->detail()) {
            throw std::logic_error("start() is for the scheduler to call");
        }
        plan::make_for(*this, *d_block);
        if (!d_plan_failure.empty()) {
            throw std::runtime_error(d_plan_failure);
        }
        begin_stream();
        hint_at_sharing();
    } catch (const std::exception& error) {
        fail(error); // An exception from start() would hang the flowgraph.
    }
}

void driver::begin_stream()
{
    const wiring& ports = d_plan->ports_of(d_node);
    const auto lock = lock_engine();
    d_resumes &= d_error.empty();
    d_error.clear();
    d_links = {};
    d_links.buffer_bytes = d_plan->bytes_of(d_node);
    for (const input_port& port : ports.inputs) {
        d_links.linked_inputs.push_back(port.linked != nullptr);
        d_last_readers.push_back(port.reader);
    }
    for (const output_port& port : ports.outputs) {
        d_links.linked_outputs.push_back(port.linked);
    }
    // The scheduler also rests a source for this long if it made nothing, but work() has waited.
    d_block->set_blkd_input_timer_value(ports.inputs.empty() ? 0
                                        : ports.on_loop      ? loop_nap.count()
                                                             : 2 * usual_nap.count());

    const std::string refusal = d_engine.begin(ports, d_resumes);
    if (!refusal.empty()) {
        d_block->d_logger->warn("using staged transfers, which are slower: {}", refusal);
    }
    note_op();
    d_capacity = d_engine.capacity();
    d_unreported = 0;
    d_ports = &ports;
}

void driver::hint_at_sharing() const
{
    static std::atomic<bool> given{ false };
    for (const input_port& port : d_ports->inputs) {
        const driver* const writer = of(*port.reader->buffer()->link());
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
    if (d_plan && d_plan_failure.empty()) {
        const wiring& ports = d_plan->ports_of(d_node);
        const auto let_go = [&ports] {
            for (const input_port& port : ports.inputs) {
                port.release_to(std::numeric_limits<uint64_t>::max());
            }
        };
        ports.lends ? ports.onward->when_returned(let_go) : let_go();
    }
    try {
        with_engine([this](engine& own) {
            d_links.buffer_bytes = 0;
            own.end();
        });
    } catch (const std::exception& error) {
        if (d_ports != nullptr) { // Otherwise the first failure has been told.
            fail(error);
        }
    }
    d_ports = nullptr;
    d_most_outputs = 0;
    d_plan.reset();
}

void driver::forecast(std::vector<int>& required)
{
    // One item is enough. Asking for more could lose the tail or deadlock a loop.
    std::fill(required.begin(), required.end(), d_ports != nullptr && !d_owes ? 1 : 0);
    if (d_ports != nullptr) {
        d_plan->tend(); // While an input is empty, only this is called.
    }
}

int driver::work(int noutput_items)
{
    if (d_ports == nullptr) {
        return block::WORK_DONE;
    }
    try {
        d_plan->tend();
        const auto nap = d_ports->on_loop ? loop_nap : usual_nap;
        const bool has_slot = d_ports->onward == nullptr || d_ports->onward->await_slot(nap);
        // A cap on the calls that is below the multiple comes here as zero.
        const size_t least = d_ports->outputs.empty() ? 1 : d_least_outputs.load();
        const offer found = look(std::max<size_t>(noutput_items, least));
        const auto now = pacing_clock::now();
        if (found.items.outputs < least && found.readers_done) {
            return block::WORK_DONE;
        }
        if (found.items.outputs < least) {
            wait_for_neighbour(true, now + nap);
            return 0;
        }
        if (!has_slot) {
            return 0;
        }

        // Small launches are spaced out, as each has a fixed cost and spins a core on some drivers.
        auto due = d_launched + d_plan->gather_time();
        if (d_ports->on_loop) { // Nothing more may come until this block moves.
            due = d_plan->jammed() ? now : std::min(due, now + loop_gathering);
        }
        if (now < due && found.few_inputs && !d_owes) {
            // A radio would wake us for every packet, and the scheduler would look at every port.
            while (wait_for_neighbour(false, due) && !found.capped && inputs_are_few()) {
                const auto woken = pacing_clock::now();
                if (woken - now > least_rest) {
                    std::this_thread::sleep_until(std::min(due, woken + (woken - now) / 4));
                }
            }
            return 0;
        }
        if (now < due && found.little_room && !found.readers_done) {
            wait_for_neighbour(true, due);
            return 0;
        }
        d_launched = now;
        return launch(found.items);
    } catch (const std::exception& error) {
        fail(error);
        return block::WORK_DONE;
    }
}

driver::offer driver::look(size_t noutput_items) const
{
    offer found{ { unlimited, unlimited }, inputs_are_few() };
    for (const input_port& port : d_ports->inputs) {
        found.items.inputs = std::min(found.items.inputs, port.available().first);
    }
    size_t scheduler_most = unlimited;
    for (const output_port& port : d_ports->outputs) {
        const auto [room, done] = port.room();
        found.items.outputs = std::min(found.items.outputs, room - std::min(room, d_unreported));
        found.little_room |= !fair_share(room, d_capacity.outputs, port.window(), port.stock_items);
        found.readers_done |= done;
        scheduler_most = std::min<size_t>({ scheduler_most, room, port.ring->bufsize() / 2 });
    }

    // Where the user has capped the calls, no wait could make a launch larger than that.
    if (d_ports->outputs.empty()) {
        found.few_inputs &= noutput_items >= found.items.inputs;
        found.items.inputs = std::min(found.items.inputs, noutput_items);
        return found;
    }
    if (noutput_items + d_declared_multiple <= scheduler_most) {
        found.capped = true;
        found.little_room = false;
        found.few_inputs &= d_shape.most_outputs(found.items.inputs) < noutput_items;
    }
    found.items.outputs = std::min(found.items.outputs, noutput_items);
    if (d_ports->inputs.empty()) {
        found.items.inputs = found.items.outputs;
    }
    return found;
}

bool driver::inputs_are_few() const
{
    return std::any_of(d_ports->inputs.begin(), d_ports->inputs.end(), [&](const input_port& port) {
        if (port.from_ours && d_ports->inputs.size() == 1) {
            return false;
        }
        const auto [items, last] = port.available();
        return !last &&
               !(port.from_ours
                     ? fair_share_from_ours(items, d_capacity.inputs, port.window())
                     : fair_share(items, d_capacity.inputs, port.window(), port.stock_items));
    });
}

//! Returns whether the neighbour moved in time.
bool driver::wait_for_neighbour(bool downstream, pacing_clock::time_point until) const
{
    // Stopping the flowgraph must not unwind out of work(): the scheduler would count the rings as
    // in use for ever, and deadlock on them after unlock(). It sees the request when we return.
    const boost::this_thread::disable_interruption uninterrupted;
    // The scheduler's own signals, which it cleared before it looked at the rings.
    gr::tpb_detail& signals = d_block->detail()->d_tpb;
    bool& moved = downstream ? signals.output_changed : signals.input_changed;
    gr::thread::scoped_lock lock(signals.mutex);
    const auto left = std::chrono::ceil<std::chrono::microseconds>(until - pacing_clock::now());
    if (!moved && left.count() > 0) {
        (downstream ? signals.output_cond : signals.input_cond)
            .timed_wait(lock, boost::posix_time::microseconds(left.count()));
    }
    return std::exchange(moved, false) && left.count() > 0;
}

//! Linked blocks take what they are given, so it is for the first of them to cut the stream well.
size_t driver::whole_granules(ops::amount offered) const
{
    if (d_ports->granule == 1 || (!d_ports->inputs.empty() && input(0).linked != nullptr)) {
        return offered.inputs;
    }
    const uint64_t position = d_ports->inputs.empty() ? items_made() : input(0).position();
    const size_t most = std::min({ offered.inputs, d_capacity.inputs,
                                   offered.outputs * d_shape.decimation / d_shape.interpolation });
    const size_t surplus = (position + most) % d_ports->granule;
    return surplus < most ? most - surplus : offered.inputs;
}

//! For an op whose place in the stream does not follow from one rate.
void driver::take_over_tags()
{
    if (d_block->tag_propagation_policy() != block::TPP_DONT) {
        d_block->set_tag_propagation_policy(block::TPP_CUSTOM);
        d_moves_tags = true;
    }
}

void driver::move_tags(const ops::tag_map& places, size_t inputs) const
{
    std::vector<gr::tag_t> tags;
    for (const input_port& port : d_ports->inputs) {
        const uint64_t position = port.position();
        port.reader->get_tags_in_range(tags, position, position + inputs, d_block->unique_id());
        for (gr::tag_t& tag : tags) {
            const __int128_t place = places.first + __int128_t(tag.offset - position) * places.up;
            tag.offset = items_made() + uint64_t(place / places.down);
            for (size_t output = 0; output < d_ports->outputs.size() && place >= 0; ++output) {
                d_block->add_item_tag(output, tag);
            }
        }
    }
}

int driver::launch(ops::amount offered)
{
    if (offered.inputs > 0) {
        offered.inputs = d_block->before_launch(whole_granules(offered));
    } else if (!d_owes) {
        return 0;
    }

    engine::destination results;
    for (const output_port& port : d_ports->outputs) {
        char* const next = static_cast<char*>(port.ring->write_pointer());
        results.host.push_back(port.on_host ? next + d_unreported * port.ring->get_sizeof_item()
                                            : nullptr);
    }
    if (d_ports->outputs.empty()) {
        d_results.resize(d_capacity.outputs * d_shape.outputs.front().item_size);
        results = { { d_results.data() }, [this](size_t count) { d_block->during_launch(count); } };
    }

    auto lock = lock_engine();
    const plan::launch_timer timer(*d_plan);
    d_shape.interpolation = d_engine.op().shape().interpolation;
    d_shape.decimation = d_engine.op().shape().decimation;
    if (declare_new_rate()) {
        take_over_tags();
    }
    const ops::tag_map places = d_engine.tag_places();
    const ops::amount done = d_engine.launch(*d_ports, results, offered);
    d_owes = d_engine.owes();
    auto announcement = done.outputs > 0 ? std::exchange(d_announcement, {}) : std::nullopt;
    lock.unlock();

    if (announcement) {
        announcement->offset = items_made();
        d_block->add_item_tag(0, *announcement);
    }
    if (d_moves_tags && d_block->tag_propagation_policy() == block::TPP_CUSTOM) {
        move_tags(places, done.inputs);
    }
    for (const input_port& port : d_ports->inputs) {
        port.consume(done.inputs);
    }
    if (done.outputs > 0 || d_shape.reports) {
        d_block->after_launch(done.outputs, d_results.data());
    }
    if (d_ports->outputs.empty()) {
        return 0;
    }
    const size_t made = d_unreported + done.outputs;
    d_unreported = made % d_multiple;
    return int(made - d_unreported);
}

void driver::fail(const std::exception& error)
{
    d_ports = nullptr;
    report_failure(*d_block->d_logger, std::string("the stream ends here: ") + error.what());
    const auto lock = lock_engine();
    d_engine.drain();
    d_error = error.what();
}

block_stats driver::stats() const
{
    const auto lock = lock_engine();
    block_stats result = d_engine.stats();
    result.buffer_bytes += d_links.buffer_bytes;
    result.linked_inputs = d_links.linked_inputs;
    result.linked_outputs = d_links.linked_outputs;
    return result;
}

std::string driver::last_error() const
{
    const auto lock = lock_engine();
    return d_error;
}

} // namespace gr::cldsp

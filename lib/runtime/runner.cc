// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/runner.h"

#include "opencl/fork.h"
#include "runtime/compile_notice.h"
#include "runtime/contexts.h"
#include "runtime/execution.h"
#include "runtime/failures.h"
#include "runtime/preferences.h"
#include "runtime/substitution.h"

namespace gr::cldsp {

namespace {

constexpr int largest_batch = 1 << 28;
constexpr int largest_call = 1 << 30;

} // namespace

std::unique_ptr<runner> runner::make(const std::string& name, const std::string& device,
                                     int max_batch, const op_factory& make_op)
{
    return naming_errors(name, [&] {
        const size_t batch = ops::in_range("max_batch", max_batch, 0, largest_batch);
        const std::shared_ptr<opencl::context> context = context_for(device);
        merging_passes(); // A wrong setting is refused here, and not at the start.
        const compile_notice notice(context->device().name);
        return std::unique_ptr<runner>(new runner(name, context, batch, make_op));
    });
}

runner::runner(std::string name, const std::shared_ptr<opencl::context>& context, size_t max_batch,
               const op_factory& make_op)
    : d_name(std::move(name)), d_node(context, strategy_for(*context), make_op, max_batch)
{
}

void runner::rethrow_named(const std::string& name)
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

runner* runner::of(gr::block& other)
{
    const auto* const ours = dynamic_cast<const block*>(&other);
    return ours != nullptr ? ours->d_runner.get() : nullptr;
}

node::guard runner::lock() const
{
    opencl::require_own_drivers();
    return d_node.lock();
}

bool runner::replace_op(const op_factory& make_op, bool refit)
{
    const auto replace = [&] {
        const node::guard held = lock();
        const bool fitted = d_node.replace(make_op, refit);
        note_change();
        return fitted;
    };
    return naming_errors(d_name, [&] {
        for (;; compile(make_op)) {
            try {
                return replace();
            } catch (const opencl::not_compiled&) { // No general kernel can do this op's work.
                continue;
            }
        }
    });
}

void runner::compile(const op_factory& make_op) const { d_node.compile(make_op); }

ops::stream_shape runner::shape() const
{
    const node::guard held = lock();
    return d_node.shape();
}

//! Brings all that follows from the op's shape up to date. Hold the lock.
void runner::note_change()
{
    const ops::stream_shape& now = d_node.shape();
    d_least_inputs = std::max(now.frame, now.efficient_inputs);
    d_least_outputs = now.most_outputs(now.variable_rate ? now.frame : d_least_inputs.load());

    // A rate that the user has declared stands until the op's changes.
    const std::pair<uint64_t, uint64_t> rate(now.interpolation, now.decimation);
    if (std::exchange(d_declared_rate, rate) != rate) {
        d_block->set_relative_rate(rate.first, rate.second);
        d_rate_has_changed = true;
    }
    if (d_execution) {
        d_execution->note_change(d_index);
    }
}

void runner::attach(block& owner)
{
    d_block = &owner;
    declare_rates();
}

//! GNU Radio sizes the rings by these, as it would for the stock block.
void runner::declare_rates()
{
    note_change();
    const ops::stream_shape& now = d_node.shape();
    if (d_block->output_signature()->max_streams() == 0) { // Its results are messages.
        d_block->set_relative_rate(1.0);
        d_declared_multiple = 1;
    } else if (d_multiple > 1) {
        d_declared_multiple = d_multiple;
    } else {
        const bool fixed_yield = now.frame % now.decimation == 0;
        d_declared_multiple = fixed_yield ? now.least_outputs() : now.output_frame;
    }
    d_block->set_output_multiple(int(d_declared_multiple));
}

void runner::before_start(int inputs, int outputs)
{
    naming_errors(d_name, [&] {
        opencl::require_own_drivers();
        if (d_block->history() != 1) {
            throw std::invalid_argument(
                "set_history() does not apply to this block, which keeps its history on the "
                "device. Put a stock delay block ahead of it.");
        }
        if (d_block->tag_propagation_policy() == block::TPP_ONE_TO_ONE && outputs > 0 &&
            inputs != outputs) {
            throw std::invalid_argument("TPP_ONE_TO_ONE needs as many outputs as inputs");
        }
        if (d_borrower != nullptr) {
            const std::lock_guard lending(lending_mutex());
            recall();
        }
        stop(); // The last start may have failed before this block's thread ran.
        const node::guard held = lock();
        d_node.connect(size_t(inputs), size_t(outputs));
        if (size_t(d_block->output_multiple()) != d_declared_multiple) {
            d_multiple = size_t(d_block->output_multiple());
        }
        declare_rates();
    });

    // GNU Radio is about to overwrite each limit with the size that it chooses, and to cap the
    // block's calls at that size unless there is a cap already.
    d_ring_limits.resize(size_t(outputs));
    for (int port = 0; port < outputs; ++port) {
        d_block->expand_minmax_buffer(port);
        d_ring_limits[port] = d_block->max_output_buffer(port);
    }
    if (outputs > 0 && !d_block->is_set_max_noutput_items()) {
        d_block->set_max_noutput_items(largest_call);
    }
}

size_t runner::ring_limit(size_t port) const
{
    return port < d_ring_limits.size() && d_ring_limits[port] > 0 ? size_t(d_ring_limits[port])
                                                                  : SIZE_MAX;
}

void runner::look_for_last_run()
{
    const std::vector<gr::buffer_reader_sptr> readers = scheduler::readers_of(*d_block);
    const node::guard held = lock();
    d_resumed =
        d_error.empty() && !readers.empty() &&
        std::equal(readers.begin(), readers.end(), d_last_readers.begin(), d_last_readers.end(),
                   [](const auto& now, const auto& last) { return now == last.lock(); });
}

void runner::take_part(std::shared_ptr<execution> shared, size_t index)
{
    const std::vector<gr::buffer_reader_sptr> readers = scheduler::readers_of(*d_block);
    d_last_readers.assign(readers.begin(), readers.end());
    for (size_t port = 0; port < d_ring_limits.size(); ++port) {
        d_block->set_max_output_buffer(int(port), d_ring_limits[port]);
    }
    if (const std::shared_ptr<substitution> stock = stands_for()) {
        stock->show_counts();
    }
    const node::guard held = lock();
    d_execution = std::move(shared);
    d_index = index;
    d_error.clear();
    d_rate_has_changed = false;
    d_ended = false;
}

bool runner::give_way()
{
    d_has_given_way = true;
    const node::guard held = d_node.lock();
    return !d_execution || d_execution->can_hand_over(d_index);
}

bool runner::is_running() const
{
    const node::guard held = d_node.lock();
    return d_execution != nullptr;
}

std::mutex& runner::lending_mutex()
{
    static auto& mutex = *new std::mutex; // Blocks may outlive static objects.
    return mutex;
}

void runner::recall()
{
    if (borrower* const user = d_borrower) {
        user->give_back();
    }
}

void runner::lend(borrower& user, size_t inputs, size_t outputs)
{
    if (is_running()) {
        throw std::invalid_argument(d_name + " is part of a running flowgraph. Stop that first.");
    }
    recall();
    {
        const node::guard held = lock();
        d_node.connect(inputs, outputs);
        d_node.forget();
        d_ring_limits.assign(outputs, 0);
        d_last_readers.clear();
        d_error.clear();
        d_resumed = false;
        note_change();
        d_rate_has_changed = false;
    }
    d_borrower = &user;
    d_block->start();
}

void runner::end_loan(const borrower& user)
{
    if (d_borrower == &user) {
        d_borrower = nullptr;
    }
}

void runner::start()
{
    if (d_borrower != nullptr) {
        return;
    }
    try {
        execution::begin_with(*this);
    } catch (const std::exception& error) { // An exception from start() would hang the flowgraph.
        fail(error.what());
    }
}

void runner::run()
{
    if (!d_ended) {
        d_execution->run(d_index);
    }
}

void runner::stop()
{
    if (d_execution) {
        d_execution->stop(d_index);
    }
    std::shared_ptr<execution> last; // It may end here, which must be outside the lock.
    const node::guard held = d_node.lock();
    last = std::move(d_execution);
    d_ended = true;
}

void runner::end(const std::string& error)
{
    {
        const node::guard held = d_node.lock();
        d_error = error;
    }
    d_ended = true;
    scheduler::wake(*d_block);
}

void runner::fail(const std::string& error)
{
    report(error);
    const node::guard held = d_node.lock();
    d_error = error;
}

void runner::report(const std::string& error) const
{
    report_loss("the stream ends here: " + error);
}

void runner::report_loss(const std::string& message) const
{
    report_failure(*d_block->d_logger, message);
}

std::vector<gr::tag_t> runner::input_tags(size_t port, uint64_t first, uint64_t end) const
{
    std::vector<gr::tag_t> tags;
    d_block->get_tags_in_range(tags, unsigned(port), first, end);
    return tags;
}

size_t runner::output_limit() const
{
    const bool capped = !d_ring_limits.empty() && d_block->is_set_max_noutput_items();
    return capped ? size_t(d_block->max_noutput_items()) : SIZE_MAX;
}

//! GNU Radio's way, the offset times the rate, goes wrong as soon as the rate changes.
tag_rule runner::tags() const
{
    const block::tag_propagation_policy_t policy = d_block->tag_propagation_policy();
    return { policy == block::TPP_ALL_TO_ALL   ? tag_rule::all_to_all
             : policy == block::TPP_ONE_TO_ONE ? tag_rule::one_to_one
                                               : tag_rule::nowhere,
             d_node.shape().variable_rate || d_rate_has_changed, d_block->relative_rate_i(),
             d_block->relative_rate_d(), d_block->sample_delay(0) };
}

size_t runner::before_launch(launch& next)
{
    if (d_borrower == nullptr) {
        scheduler::begin_counted_call(*d_block);
    }
    if (d_ring_limits.empty() &&
        d_block->is_set_max_noutput_items()) { // A sink's cap is on inputs.
        next.inputs = std::min(
            next.inputs, std::max(size_t(d_block->max_noutput_items()), d_node.shape().frame));
    }
    return d_block->before_launch(next);
}

void runner::after_launch(launch& last)
{
    if (d_announcement && last.outputs > 0) {
        d_announcement->offset = last.first_output;
        add_tag(last, 0, *std::exchange(d_announcement, {}));
    }
    d_block->after_launch(last);
    if (d_borrower == nullptr) {
        scheduler::end_counted_call(*d_block, last.outputs);
    }
}

block_stats runner::stats() const
{
    const node::guard held = lock();
    block_stats result = d_node.stats();
    result.linked_outputs.resize(std::min(result.linked_outputs.size(), d_ring_limits.size()));
    return result;
}

std::string runner::last_error() const
{
    const node::guard held = lock();
    return d_error;
}

gr::tag_t unpacked(const item_tag& tag)
{
    auto result = std::any_cast<gr::tag_t>(tag.value);
    result.offset = tag.offset;
    return result;
}

std::vector<gr::tag_t> tags_in(const launch& from, size_t port, size_t items, const pmt::pmt_t& key)
{
    std::vector<gr::tag_t> found;
    for (const item_tag& each : from.tags(port, items)) {
        if (gr::tag_t tag = unpacked(each); !key || pmt::eqv(tag.key, key)) {
            found.push_back(std::move(tag));
        }
    }
    return found;
}

void add_tag(launch& to, size_t port, const gr::tag_t& tag)
{
    to.add_tag(port, { tag.offset, tag });
}

void add_tag(launch& to, size_t port, uint64_t offset, const pmt::pmt_t& key,
             const pmt::pmt_t& value, const pmt::pmt_t& source)
{
    gr::tag_t tag;
    tag.offset = offset;
    tag.key = key;
    tag.value = value;
    tag.srcid = source;
    add_tag(to, port, tag);
}

} // namespace gr::cldsp

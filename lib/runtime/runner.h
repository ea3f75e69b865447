// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "pipeline/launch.h"
#include "pipeline/node.h"

#include <gnuradio/cldsp/block.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

namespace gr::cldsp {

class execution;
class substitution;

//! Something that runs blocks outside any flowgraph, until another needs one of them.
class borrower
{
public:
    virtual ~borrower() = default;

    //! Calls end_loan() on all its blocks. The caller holds runner::lending_mutex().
    virtual void give_back() = 0;
};

/*!
 * Joins a block to its node: it declares the node's rates to GNU Radio, lets setters reach the op,
 * and keeps the block's thread while a region does the block's work. Every block has one.
 */
class runner : public launch_hooks
{
public:
    //! Does all that can fail. Errors come out with the block's `name` in front.
    static std::unique_ptr<runner> make(const std::string& name, const std::string& device,
                                        int max_batch, const op_factory& make_op);

    //! Calls `function` and puts the block's name in front of any error.
    template <class Function>
    static auto naming_errors(const std::string& name, const Function& function)
    {
        try {
            return function();
        } catch (const std::exception&) {
            rethrow_named(name);
        }
    }

    //! The runner of `other`, or null if it is not one of our blocks.
    static runner* of(gr::block& other);

    // For setters and getters, from any thread.

    //! Calls `function` with the op, between rounds. If it returns nothing, it is a setter.
    template <class Op, class Function>
    auto with_op(const Function& function)
    {
        const node::guard held = lock();
        Op& op = dynamic_cast<Op&>(d_node.op());
        if constexpr (std::is_void_v<decltype(function(op))>) {
            naming_errors(d_name, [&] { function(op); });
            note_change();
        } else {
            return naming_errors(d_name, [&] { return function(op); });
        }
    }

    //! Swaps another op in between rounds. Returns false if that has general kernels for now.
    bool replace_op(const op_factory& make_op, bool refit = false);

    //! Compiles the fitted kernels of such an op, while the stream runs on.
    void compile(const op_factory& make_op) const;

    //! Puts a tag on the next output. Call it from within with_op().
    void announce(gr::tag_t tag) { d_announcement = std::move(tag); }

    ops::stream_shape shape() const;

    //! Logs a failure that has cut the stream short, and keeps it for last_error().
    void fail(const std::string& error);

    //! Whether the stream goes on from before an unlock().
    bool resumed() const { return d_resumed; }

    // For a twin that runs in a stock block's place.

    void stand_in_for(std::weak_ptr<substitution> stock) { d_stands_for = std::move(stock); }
    std::shared_ptr<substitution> stands_for() const { return d_stands_for.lock(); }

    //! Asks its region to hand over to stock blocks. Returns false if that runs, and cannot.
    bool give_way();
    bool has_given_way() const { return d_has_given_way; }

    //! Whether it has been started, and not yet stopped.
    bool is_running() const;

    // For a borrower, which holds this mutex for both calls.

    static std::mutex& lending_mutex();

    //! Takes the block from any other borrower, and starts it as if it were new.
    void lend(borrower& user, size_t inputs, size_t outputs);
    void end_loan(const borrower& user);

    // For the execution and its regions.

    block& owner() const { return *d_block; }
    node& ops() { return d_node; }

    //! The user's set_output_multiple(), or 1.
    size_t multiple() const { return d_multiple; }

    //! The user's set_max_output_buffer(), or a huge number.
    size_t ring_limit(size_t port) const;

    //! Launches smaller than this are impossible, or so wasteful that the stream would crawl.
    ops::amount least_launch() const
    {
        return { d_least_inputs, d_least_outputs + d_multiple - 1 };
    }

    //! Notes whether the block's inputs are those of its last run, before their rings are replaced.
    void look_for_last_run();

    //! The block is node `index` of a flowgraph that is about to run.
    void take_part(std::shared_ptr<execution> shared, size_t index);
    bool takes_part() const { return d_execution != nullptr; }

    //! The tags that GNU Radio has on some items of an input.
    std::vector<gr::tag_t> input_tags(size_t port, uint64_t first, uint64_t end) const;

    void handle_messages() const { d_block->handle_messages(); }
    void expect_results(size_t outputs) const { d_block->expect_results(outputs); }
    void take_results(size_t outputs, const void* results) const
    {
        d_block->take_results(outputs, results);
    }

    //! As block::hand_over(), for a stock block that begins at input `first`.
    void hand_over(gr::block& stock, uint64_t first) const
    {
        d_block->hand_over(stock, d_node.used() - std::min(first, d_node.used()));
    }

    //! Ends the block's stream, and lets its thread go. The `error` is for last_error().
    void end(const std::string& error = "");
    bool has_ended() const { return d_ended; }

    //! Logs a failure that has cut streams short.
    void report(const std::string& error) const;
    void report_loss(const std::string& message) const;
    void warn(const std::string& message) const { d_block->d_logger->warn("{}", message); }
    void advise(const std::string& message) const { d_block->d_logger->info("{}", message); }

    size_t output_limit() const override;
    tag_rule tags() const override;
    size_t before_launch(launch& next) override;
    void after_launch(launch& last) override;

private:
    friend class block;

    runner(std::string name, const std::shared_ptr<opencl::context>& context, size_t max_batch,
           const op_factory& make_op);

    [[noreturn]] static void rethrow_named(const std::string& name);
    node::guard lock() const;
    void note_change();
    void declare_rates();
    void recall();

    // Called by the block.
    void attach(block& owner);
    void before_start(int inputs, int outputs);
    void start();
    void run();
    void stop();
    block_stats stats() const;
    std::string last_error() const;

    const std::string d_name;
    block* d_block = nullptr;
    node d_node;

    // The node's lock guards these.
    std::shared_ptr<execution> d_execution; //!< From start() until stop()
    size_t d_index = 0;
    std::string d_error;
    std::optional<gr::tag_t> d_announcement;
    std::pair<uint64_t, uint64_t> d_declared_rate{ 1, 1 };
    bool d_rate_has_changed = false; //!< While the stream ran

    // These follow the op, for threads that must not wait for the lock.
    std::atomic<size_t> d_least_inputs{ 0 };
    std::atomic<size_t> d_least_outputs{ 0 };
    std::atomic<bool> d_ended{ true };
    std::atomic<bool> d_has_given_way{ false };

    std::atomic<borrower*> d_borrower{ nullptr }; //!< It changes under the lending mutex.

    // These are set before the stream starts.
    std::weak_ptr<substitution> d_stands_for;
    size_t d_multiple = 1;
    size_t d_declared_multiple = 1;
    std::vector<long> d_ring_limits;
    std::vector<std::weak_ptr<gr::buffer_reader>> d_last_readers;
    bool d_resumed = false;
};

//! The tags on the next `items` items of an input, or only those with that `key`.
std::vector<gr::tag_t> tags_in(const launch& from, size_t port, size_t items,
                               const pmt::pmt_t& key = {});

void add_tag(launch& to, size_t port, const gr::tag_t& tag);
void add_tag(launch& to, size_t port, uint64_t offset, const pmt::pmt_t& key,
             const pmt::pmt_t& value, const pmt::pmt_t& source = pmt::PMT_F);

//! GNU Radio's form of a tag that a pipeline has moved.
gr::tag_t unpacked(const item_tag& tag);

//! The simplest op_factory: constructs an `Op` from the queue and `arguments`.
template <class Op, class... Arguments>
std::unique_ptr<runner> make_runner(const std::string& name, const std::string& device,
                                    int max_batch, const Arguments&... arguments)
{
    return runner::make(name, device, max_batch, [&](const opencl::queue& queue) {
        return std::make_unique<Op>(queue, arguments...);
    });
}

//! A block that has no methods beyond those of every block.
template <class Interface>
typename Interface::sptr make_plain_block(std::unique_ptr<runner> made)
{
    struct plain : Interface {
        explicit plain(std::unique_ptr<runner> own) : Interface(std::move(own)) {}
    };
    return gnuradio::make_block_sptr<plain>(std::move(made));
}

//! GNU Radio numbers its blocks without a lock, and tells them apart by their numbers alone.
std::mutex& numbering_mutex();

//! A stock block to ask about the installed GNU Radio, on any thread.
template <class Stock, class... Arguments>
typename Stock::sptr make_stock(const Arguments&... arguments)
{
    const std::lock_guard lock(numbering_mutex());
    return Stock::make(arguments...);
}

//! GNU Radio's letter for a sample type, as in "multiply_cc".
template <class T>
constexpr char type_letter = std::is_same_v<T, float> ? 'f'
                             : !std::is_integral_v<T> ? 'c'
                             : sizeof(T) == 4         ? 'i'
                             : sizeof(T) == 2         ? 's'
                                                      : 'b';

template <class... Types>
std::string typed_name(const std::string& stem)
{
    return stem + std::string{ '_', type_letter<Types>... };
}

} // namespace gr::cldsp

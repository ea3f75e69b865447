// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/engine.h"
#include "driver/pacer.h"

#include <gnuradio/cldsp/block.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

namespace gr::cldsp {

class plan;

/*!
 * Runs an op under GNU Radio's scheduler: when to launch, changes while running, and failure.
 * Every block has one, and no block has any such code of its own.
 */
class driver
{
public:
    //! Does all that can fail. Errors come out with the block's `name` in front.
    static std::unique_ptr<driver> make(const std::string& name, const std::string& device,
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

    // For setters, from any thread.

    //! Calls `function` with the op, between launches.
    template <class Op, class Function>
    auto with_op(const Function& function)
    {
        const auto lock = lock_engine();
        return naming_errors(d_name, [&] { return function(dynamic_cast<Op&>(d_engine.op())); });
    }

    //! Builds another op while the stream runs on, then swaps it in between launches. If there is
    //! an `announcement`, it is put on the new op's first output.
    void replace_op(const op_factory& make_op, std::optional<gr::tag_t> announcement = {});

    // For the block's own thread, while the flowgraph runs.

    const input_port& input(size_t port) const { return d_ports->inputs[port]; }

    //! Whether the stream goes on from before an unlock().
    bool resumed() const { return d_resumes; }

    //! The outputs made so far. The next launch's first output has this offset.
    uint64_t items_made() const { return d_block->nitems_written(0) + d_unreported; }

    // For the plan, from the thread of any block in the flowgraph.

    //! The driver of `other`, or null if it is not one of our blocks.
    static driver* of(gr::block& other);

    opencl::context& context() const { return d_engine.context(); }
    size_t max_batch() const { return d_engine.max_batch(); }
    double true_rate() const { return double(d_shape.interpolation) / double(d_shape.decimation); }
    ops::stream_shape shape() const;

    //! Launches smaller than this are impossible, or so wasteful that the stream would crawl.
    ops::amount least_launch() const;

    //! Whether outputs may wait, made but not yet reported, for the user's multiple.
    bool holds_outputs_back() const { return d_multiple > 1; }

    //! The most items that the user wants in an output's ring.
    size_t ring_limit(size_t port) const;

    template <class Function>
    auto with_engine(const Function& function)
    {
        const std::lock_guard changing(d_change_mutex);
        const auto lock = lock_engine();
        return function(d_engine);
    }

    //! Looks at the rings as GNU Radio left them, before any is replaced.
    void note_old_rings();

    bool planned() const { return d_plan != nullptr; }

    //! With a `failure`, the plan could not be carried out, and the stream is to end with it.
    void take_part(std::shared_ptr<plan> shared, size_t node, const std::string& failure);

private:
    friend class block;

    //! What the rings allow, and whether that is less than is worth a launch.
    struct offer {
        ops::amount items;
        bool few_inputs = false;
        bool little_room = false;
        bool readers_done = false;
        bool capped = false; //!< By the user's set_max_noutput_items()
    };

    driver(std::string name, const std::string& device, size_t max_batch,
           const op_factory& make_op);

    [[noreturn]] static void rethrow_named(const std::string& name);
    std::unique_lock<std::mutex> lock_engine() const;

    // Called by the block.
    void attach(block& owner);
    void before_start(int inputs, int outputs);
    void start();
    void stop();
    void forecast(std::vector<int>& required);
    int work(int noutput_items);
    block_stats stats() const;
    std::string last_error() const;

    void note_op();
    bool declare_new_rate();
    void declare_rates();
    size_t whole_granules(ops::amount offered) const;
    void take_over_tags();
    void move_tags(const ops::tag_map& places, size_t inputs) const;
    void ask_for_large_calls(int outputs);
    void restore_rate();
    void begin_stream();
    void hint_at_sharing() const;
    offer look(size_t noutput_items) const;
    bool inputs_are_few() const;
    bool wait_for_neighbour(bool downstream, pacing_clock::time_point until) const;
    int launch(ops::amount offered);
    void fail(const std::exception& error);

    const std::string d_name;
    block* d_block = nullptr;

    std::mutex d_change_mutex; //!< Held while the engine's op, buffers or queue are being changed
    mutable std::mutex d_turnstile;
    mutable std::mutex d_engine_mutex; //!< Guards these four
    engine d_engine;
    std::string d_error;
    std::optional<gr::tag_t> d_announcement;
    block_stats d_links; //!< Only the linked ports, and the bytes of the links

    ops::stream_shape d_shape; //!< As the op's was at the start, but for the rate
    bool d_moves_tags = false; //!< Instead of the scheduler

    // What follows the op, for threads that must not wait for a launch to end.
    std::atomic<size_t> d_efficient_inputs{ 0 };
    std::atomic<size_t> d_efficient_outputs{ 0 };
    std::atomic<size_t> d_least_outputs{ 0 };
    std::atomic<bool> d_owes{ false };

    //! While there is a plan, the most outputs that its links and rings can take at once
    std::atomic<size_t> d_most_outputs{ 0 };

    // The user's wishes. Each is noticed by a difference from what the scheduler last had.
    size_t d_multiple = 1;
    size_t d_declared_multiple = 1;
    std::pair<uint64_t, uint64_t> d_declared_rate{ 1, 1 };
    std::vector<size_t> d_ring_limits;
    std::vector<long> d_ring_sizes;
    std::optional<std::pair<uint64_t, uint64_t>> d_true_rate; //!< While a false one is declared

    // Set before the stream starts, and then used by the block's thread alone.
    std::shared_ptr<plan> d_plan;
    size_t d_node = 0;
    std::string d_plan_failure;
    const wiring* d_ports = nullptr; //!< Null unless the stream is running
    std::vector<std::weak_ptr<gr::buffer_reader>> d_last_readers;
    bool d_resumes = false; //!< Whether those are the readers again, after an unlock()
    ops::amount d_capacity;
    size_t d_unreported = 0; //!< Outputs that are in the rings, but short of a multiple
    pacing_clock::time_point d_launched;
    std::vector<char> d_results;
};

//! The simplest op_factory: constructs an `Op` from the queue and `arguments`.
template <class Op, class... Arguments>
std::unique_ptr<driver> drive_op(const std::string& name, const std::string& device, int max_batch,
                                 const Arguments&... arguments)
{
    return driver::make(name, device, max_batch, [&](const opencl::queue& queue) {
        return std::make_unique<Op>(queue, arguments...);
    });
}

//! A block that has no methods beyond those of every block.
template <class Interface>
typename Interface::sptr make_plain_block(std::unique_ptr<driver> made)
{
    struct plain : Interface {
        explicit plain(std::unique_ptr<driver> own) : Interface(std::move(own)) {}
    };
    return gnuradio::make_block_sptr<plain>(std::move(made));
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

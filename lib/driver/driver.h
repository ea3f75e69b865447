// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/engine.h"
#include "driver/input_port.h"
#include "driver/output_port.h"

#include <gnuradio/cldsp/block.h>

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace gr::cldsp {

/*!
 * Runs an op under GNU Radio's scheduler: ring sizes, batching, links to neighbours, and failure.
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

    input_port& input(size_t port) { return *std::next(d_inputs.begin(), ptrdiff_t(port)); }

    //! The outputs made so far. The next launch's first output has this offset.
    uint64_t items_made() const { return d_block->nitems_written(0) + d_unreported; }

    // For neighbours.

    //! The driver of `other`, or null if it is not one of our blocks.
    static const driver* of(gr::block& other);

    const opencl::context& context() const { return d_engine.queue().context(); }

    //! Launches smaller than this are impossible, or so wasteful that the stream would crawl.
    ops::amount least_launch() const
    {
        return { d_least_inputs, d_least_outputs + d_multiple - 1 };
    }

    //! The twin on the device of a linked output's ring. It lasts until the next start.
    const opencl::buffer& device_ring(const gr::buffer& ring) const;

private:
    friend class block;

    using ratio = std::pair<uint64_t, uint64_t>; //!< Outputs for so many inputs

    struct offer {
        ops::amount items;
        bool few_inputs = false;
        bool little_room = false;
        bool readers_done = false;
    };

    driver(std::string name, const std::string& device, size_t max_batch,
           const op_factory& make_op);

    [[noreturn]] static void rethrow_named(const std::string& name);
    std::unique_lock<std::mutex> lock_engine() const;
    void note_sizes(bool slow = false);

    // Called by the block.
    void attach(block& owner);
    void enlarge_rings(int inputs, int outputs);
    void start();
    void stop();
    void forecast(std::vector<int>& required);
    int work(int noutput_items);
    block_stats stats() const;
    std::string last_error() const;

    void note_users_wishes();
    void declare(size_t multiple, ratio rate);
    void use_true_rates();
    void connect();
    void hint_at_sharing() const;
    offer survey(size_t noutput_items, pacing_clock::time_point now);
    void wait_for_neighbour(bool downstream, pacing_clock::duration longest) const;
    int launch(ops::amount offered, pacing_clock::time_point now);
    void fail(const std::exception& error);

    const std::string d_name;
    block* d_block = nullptr;

    mutable std::mutex d_turnstile;
    mutable std::mutex d_engine_mutex; //!< Guards these five
    engine d_engine;
    std::string d_error;
    std::optional<gr::tag_t> d_announcement;
    std::vector<bool> d_linked_inputs;
    std::vector<bool> d_linked_outputs;

    const ops::stream_shape d_shape; //!< Of the first op; later ones have its ports and rates
    std::atomic<size_t> d_least_inputs{ 1 };
    std::atomic<size_t> d_least_outputs{ 1 };
    std::map<const gr::buffer*, opencl::buffer> d_device_rings;

    // What the scheduler is told, which a user may have changed since we last told it.
    std::atomic<size_t> d_multiple{ 1 }; //!< The user's: outputs are reported in multiples of it
    ratio d_rate;
    size_t d_declared_multiple = 1;
    ratio d_declared_rate;

    // The block's thread alone uses these.
    bool d_failed = false;
    size_t d_unreported = 0; //!< Outputs that are in the rings, but short of a multiple
    ops::amount d_capacity;
    std::list<input_port> d_inputs;
    std::list<output_port> d_outputs;
    std::vector<char> d_results;
    gatherer d_gatherer;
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
                             : std::is_integral_v<T>  ? 'i'
                                                      : 'c';

template <class... Types>
std::string typed_name(const std::string& stem)
{
    return stem + std::string{ '_', type_letter<Types>... };
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/merged_kernels.h"
#include "ops/analog/oscillators.h"
#include "ops/filters/fir.h"
#include "ops/filters/shifted_taps.h"
#include "pipeline/node.h"

#include <chrono>

namespace gr::cldsp {

/*!
 * Does the work of several tuners on one edge with one filter bank, and keeps their one history.
 *
 * A tuner is a filter whose taps are the bank's, moved to some frequency, perhaps behind a rotator.
 * Its ops keep their settings and phases, and the bank follows those in each round. A tuner that
 * the bank cannot follow, such as one with new taps, gets its history back and runs by itself. It
 * comes back when it can. If most have gone over to other taps, the bank is built again with those.
 */
class tuner_bank
{
public:
    struct tuner {
        node* mixer; //!< Or null
        node* filter;
    };

    //! Whether an op is a filter of the kind that tuners have.
    static bool can_take(const ops::op& op);

    //! Whether such a filter moves any frequency.
    static bool tunes(const ops::op& filter);

    //! Sorts such filters into groups that one bank can serve, as their places in the list.
    static std::vector<std::vector<size_t>> group_like(const std::vector<const ops::op*>& filters);

    //! Orders the bank. The tuners' nodes must have joined the pipeline whose queue that is.
    tuner_bank(const opencl::queue& kernels, opencl::merged_kernels& compiler,
               const std::vector<tuner>& tuners);

    bool serves(size_t index) const { return d_channels[index].inside; }

    //! The most inputs of a launch, for the tuners that it serves.
    size_t most_inputs() const { return d_most_inputs; }

    //! Takes a bank into use if one has been built, or orders one if that is due.
    void update();

    /*!
     * Decides whom the bank serves in a round. `launches` has the size of each tuner's filter's,
     * and `fresh` items arrive. Returns the size of the bank's, or nothing if there is no bank.
     */
    std::optional<ops::amount> choose(const std::vector<ops::amount>& launches, size_t fresh);

    // For that launch
    const ops::stream_shape& shape() const { return d_bank->filter->shape(); }
    ops::delay_line& held() { return d_bank->held.value(); }
    size_t served() const { return d_served; }
    void run(const ops::job& work);

    //! To be called before a tuner's filter is replaced.
    void release(size_t index);

    //! Gives a tuner its history back for good: it has ended, or the pipeline is ending.
    void retire(size_t index);

private:
    using clock = std::chrono::steady_clock;

    using position = std::pair<size_t, size_t>; //!< The items held, and those that a launch takes

    struct channel : tuner {
        bool inside = false;
        bool retired = false;
        bool compared = false; //!< With the bank's taps
        std::optional<ops::tap_shift> shift;
        cl_ulong mixer_step = 0;

        //! The inputs that must pass until its history is what the bank's would make of it.
        size_t unsettled = 0;
    };

    //! What a compiling thread makes.
    struct built_bank {
        explicit built_bank(opencl::context& where) : queue(where.shared_from_this()) {}

        opencl::queue queue;
        std::optional<ops::fir> filter;
        std::optional<ops::rotator> mixer; //!< For giving a history back
        std::optional<ops::delay_line> held;
        ops::amount capacity;
        std::atomic<bool> ready{ false };
    };

    void order(const node& model);
    void compare(channel& each) const;
    std::optional<position> vote(const std::vector<position>& positions, size_t fresh);
    void admit(size_t index, bool in_step, size_t inputs);
    void leave(channel& each);
    void give_history_to(const channel& each);
    ops::fir::tuning tuning_of(const channel& each) const;

    const opencl::queue& d_kernels;
    opencl::merged_kernels& d_compiler;
    std::vector<channel> d_channels;
    std::shared_ptr<built_bank> d_bank;
    std::shared_ptr<built_bank> d_next;
    size_t d_most_inputs = 0;
    size_t d_served = 0;
    size_t d_unsettled = 0; //!< As a channel's, until its own history is the stream's
    bool d_has_run = false;
    std::optional<clock::time_point> d_review; //!< When to see whether other taps would serve more
};

} // namespace gr::cldsp

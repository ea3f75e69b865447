// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/sizes.h"
#include "runtime/runner.h"
#include "runtime/takeover.h"
#include "scheduler/topology.h"

namespace gr::cldsp {

/*!
 * Our blocks that share a context and are joined by streams, run as one pipeline between GNU
 * Radio's rings. The thread of the first block, the leader, does the work of all, and decides when
 * a round is worth its cost. The other blocks' threads only handle their messages.
 */
class region
{
public:
    //! `members` are nodes of the owner's graph, each after those that feed it. On the `last_try`,
    //! it throws only if no stock blocks can take over.
    region(execution& owner, std::vector<size_t> members, const sizes& chosen, bool last_try);

    // For the thread of the block that is node `index`.
    void run(size_t index);
    void stop(size_t index);

    // For any thread.

    void wake() const { scheduler::wake(leader().owner()); }

    //! The seconds of a stream that a ring must hold for this region to keep up with it.
    double launch_time() const { return d_launch_time; }

    //! Whether it has a round in flight, or one that it is gathering items for.
    bool has_work() const { return d_has_work; }

private:
    using clock = std::chrono::steady_clock;
    runner& member(size_t place) const;
    runner& leader() const { return member(0); }
    const scheduler::stream& stream_of(const connection& each) const;
    void find_connections(const sizes& chosen);

    void lead();
    bool step();
    void look();
    bool is_worth_launching(const device_pipeline::outlook& next);
    uint64_t arrived_inputs() const;
    void submit();
    void collect();
    void rest();
    void end_members(const std::vector<size_t>& places);
    bool is_asked_to_hand_over() const;
    bool survives_failure() const;
    void fail(const std::string& error);
    void hand_over(const std::string& error);
    void give_way_all(const std::string& reason) const;
    void end_all(const std::string& error);

    execution& d_owner;
    const std::vector<size_t> d_members;
    std::vector<connection> d_connections;
    std::unique_ptr<device_pipeline> d_pipeline;
    std::string d_first_error;    //!< Why there has never been a pipeline
    std::atomic<size_t> d_absent; //!< The members whose threads have not yet begun
    std::atomic<double> d_launch_time{ 0 };
    std::atomic<bool> d_has_work{ false };

    // The rest is for the leader's thread alone.
    std::vector<device_pipeline::offer> d_offers;
    std::deque<std::vector<std::shared_ptr<void>>>
        d_pins;                          //!< For each round in flight, and the next
    device_pipeline::result d_delivered; //!< The last round that was collected
    std::unique_ptr<takeover> d_takeover;
    bool d_has_handed_over = false;
    size_t d_rounds = 0;
    size_t d_running;

    double d_least_seconds = INFINITY; //!< Of any round, which is about its fixed cost
    double d_usual_seconds = 1e-3;
    clock::duration d_gather_time;
    clock::time_point d_last_round;
    clock::time_point d_last_progress; //!< Of a stock neighbour
    clock::time_point d_eager_until;
    uint64_t d_arrived = 0; //!< The inputs that had come when the last eager round began
    int d_overtaken = 0;
    uint64_t d_progress = 0;
    int d_rests = 0; //!< Since the last round
};

} // namespace gr::cldsp

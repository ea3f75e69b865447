// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/graph.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>

namespace gr::cldsp {

using pacing_clock = std::chrono::steady_clock;

//! A look at a running flowgraph.
struct traffic {
    struct edge {
        uint64_t written = 0;
        std::vector<size_t> queued; //!< For each reader
        size_t least = 0;           //!< What the blocks at its ends need it to hold
    };

    pacing_clock::time_point now;
    std::vector<edge> edges;
    std::vector<double> throttle_rates; //!< For each node, in items a second, if it is a throttle
    std::vector<bool> working;     //!< For each node, whether it may be in a long call of work()
    pacing_clock::duration busy{}; //!< For how long, so far, any launch has been under way
};

/*!
 * Whether so many items, or so much room, is worth a launch at once. It asks for no more than a
 * stock neighbour can give, whose steps may be half of `stock_items`.
 */
inline bool fair_share(size_t items, size_t capacity, size_t window, size_t stock_items)
{
    const size_t beyond_stock = window - std::min(window, stock_items);
    return items >= std::min(capacity / 2, std::max(window / 3, beyond_stock * 3 / 5));
}

/*!
 * The same for the items that one of our blocks has written. That block waits for a fair share of
 * room, so whatever leaves it less must be enough, or both ends would wait out the gather time.
 */
inline bool fair_share_from_ours(size_t items, size_t capacity, size_t window)
{
    return fair_share(items, capacity, window, window);
}

/*!
 * Decides each edge's window: how many items may wait on it. Large windows make large launches, and
 * so speed, but ahead of a slow sink they fill and are delay. See docs/architecture.md.
 *
 * It reads no clock and knows no scheduler, so a simulation can test it.
 */
class pacer
{
public:
    //! `most` has the largest window of each edge.
    pacer(const graph& shape, std::vector<size_t> most);

    void update(const traffic& seen);

    size_t window(size_t edge) const { return d_windows[edge]; }

    //! The least time from a launch to the next, if that one is less than a fair share.
    pacing_clock::duration gather_time() const { return d_gather_time; }

    //! Whether a block has plenty to do, and room to do it.
    bool holds_back(const traffic& seen, size_t node) const;

    //! Whether a loop is backed up, so that blocks on loops should not wait for more.
    bool jammed() const { return d_jammed; }

private:
    static constexpr double unlimited = std::numeric_limits<double>::infinity();

    //! Where things stood at the start of a stretch of time.
    struct mark {
        pacing_clock::time_point time;
        double done;
        pacing_clock::duration busy;
        double held;
    };

    //! What an edge's slowest reader has taken, in items.
    struct tally {
        uint64_t at_start = 0; //!< Of this period
        double last_rate = 0;
    };

    //! Somebody else's block, which may be the one that sets the flowgraph's pace.
    struct meter {
        size_t node;
        //! Its last few rates while it set the pace, in flow a second. Empty if it never has.
        std::deque<double> rates;
        double taken = 0;        //!< By the start of this period
        double holding_time = 0; //!< In this period
        bool holding = false;

        //! Their median, which one stall or one burst does not move.
        double pace() const;
    };

    mark mark_of(const traffic& seen) const { return { seen.now, d_done, seen.busy, d_held }; }
    bool backed_up(const traffic& seen, graph::input at) const;
    bool backed_up(const traffic& seen, size_t edge) const;
    double own_rate(const traffic& seen, size_t edge) const;
    double taken_by(const traffic& seen, size_t node) const;

    double flow_done(const traffic& seen);
    void watch_meters(const traffic& seen);
    void close_period(const traffic& seen);
    double outside_pace(const traffic& seen, bool bursts_count) const;
    double window_for(double pace) const;
    void grow_if_launches_are_too_small(const traffic& seen);
    void watch_loops(const traffic& seen);
    std::vector<bool> stuck_nodes(const traffic& seen) const;

    const graph& d_shape;
    const std::vector<size_t> d_most;
    std::vector<double> d_stock_by_level; //!< The least flow that stock holds at each, sorted
    pacing_clock::duration d_gather_time;

    std::vector<size_t> d_windows;
    std::vector<size_t> d_lags; //!< What each edge holds for its loop to move at all
    std::vector<double> d_behind;
    std::vector<tally> d_tallies;
    std::vector<meter> d_meters;

    std::optional<pacing_clock::time_point> d_last_look;
    double d_done = 0; //!< The flow that has gone all the way through
    double d_held = 0; //!< The seconds for which any meter has been holding the rest back

    mark d_period{};
    double d_last_rate = 0;

    mark d_turn{};
    double d_grown = 0;
    double d_last_turn_rate = 0;
    double d_rate_when_grown = 0;

    uint64_t d_loop_count = 0;
    mark d_loop_moved{};
    bool d_jammed = false;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/graph.h"

#include <cstdint>

namespace gr::cldsp {

//! A look at a running flowgraph. Times are in seconds.
struct traffic {
    struct edge {
        uint64_t written = 0;
        std::vector<size_t> queued; //!< For each reader
        size_t least = 0;           //!< What the blocks at its ends need it to hold
        bool in_use = false;        //!< Whether a block at either end is at work on it
    };

    explicit traffic(const graph& shape);

    double time = 0; //!< Since the start
    std::vector<edge> edges;
    std::vector<double> throttle_rates; //!< For each node that is a throttle, in items a second

    //! The time that a ring's content must cover for launches to repay their cost, in the slowest
    //! region.
    double launch_time = 0;

    //! Whether a block steers one of ours that is upstream of it, and so waits to see the effect.
    bool steered = false;
};

/*!
 * Decides each edge's high-water mark: how many items may wait on it. High marks make large
 * launches, and so speed, but ahead of a slow sink the rings fill up to them, which is delay.
 *
 * A mark is stock's ring and then a few milliseconds of the edge's pace, which is the rate at which
 * its items get all the way through the flowgraph. Items that only fill rings further on do not
 * count, or marks would feed their own growth. While no stock block holds our outputs back, rings
 * fill only if our launches are too small. So then the marks are higher.
 *
 * It reads no clock and knows no scheduler, so a simulation can test it.
 */
class pacer
{
public:
    //! Along a whole path, beyond what stock's rings hold, in seconds.
    static constexpr double added_delay = 0.012;

    //! `largest` has the largest high-water mark of each edge.
    pacer(const graph& shape, std::vector<size_t> largest);

    void update(const traffic& seen);

    size_t high_water(size_t edge) const { return d_edges[edge].high_water; }

    //! What the edge has had to hold, beyond stock's ring, for its fork's other branch to deliver.
    size_t lag(size_t edge) const { return d_edges[edge].lag; }

private:
    struct edge_state {
        size_t largest;
        size_t high_water;
        double drained = 0; //!< The items that have gone all the way through
        double pace = 0;    //!< A moving average of those, in items a second
        size_t lag = 0;
        uint64_t written = 0; //!< At the last look
        double caught_up = 0; //!< When its stock readers were last seen to keep up
    };

    bool backed_up(const traffic& seen, size_t edge, size_t reader) const;
    bool is_held_back(const traffic& seen);
    void measure_paces(const traffic& seen);
    void resolve_deadlock(const traffic& seen);

    const graph& d_shape;
    std::vector<edge_state> d_edges;
    size_t d_longest_path = 1; //!< In managed edges on the host, which share the added delay
    const bool d_paced;        //!< Whether a throttle or hardware sets the pace
    double d_last_look = 0;
    double d_last_movement = 0; //!< On the reconvergent edges
    uint64_t d_movement = 0;
};

} // namespace gr::cldsp

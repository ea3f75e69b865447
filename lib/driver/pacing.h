// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

// When to launch, and how much may queue. Neither class reads a clock, so both can be tested.

namespace gr::cldsp {

using pacing_clock = std::chrono::steady_clock;

/*!
 * Says how many items may queue on an edge: what it moves in about 50 ms, or a floor.
 *
 * A fast stream gets its whole ring within milliseconds, since every turn of the ring raises the
 * limit. A 48 kS/s sink does not get the 40 s of delay that a full ring would be.
 */
class backlog_limit
{
public:
    struct traffic {
        uint64_t written; //!< Items that have entered the edge
        uint64_t drained; //!< Items that all its readers have taken

        /*!
         * Whether a block that could free the edge is waiting for input. If the edge then stays
         * full, the graph forks and rejoins, and this branch must hold more before the other can
         * deliver.
         */
        bool others_starved;
    };

    explicit backlog_limit(pacing_clock::time_point now) : d_since(now), d_last_flow(now) {}

    size_t update(pacing_clock::time_point now, const traffic& seen, size_t floor);

private:
    pacing_clock::time_point d_since;
    uint64_t d_drained_then = 0;
    uint64_t d_previous = 0; //!< Items in the period before this one
    pacing_clock::time_point d_last_flow;
    uint64_t d_drained = 0;
    size_t d_proven_need = 0;
};

/*!
 * Spaces out small launches, each of which has a fixed cost and spins a core on some drivers.
 *
 * Waiting helps only while items keep coming. In a graph that forks and rejoins they may stop until
 * this block moves, so a wait that gathered nothing turns waiting off, for longer each time.
 */
class gatherer
{
public:
    static constexpr std::chrono::microseconds period{ 4000 };

    /*!
     * How long to wait before a small launch; zero means now. `level` is any number that changes
     * when more could be done.
     */
    pacing_clock::duration patience(pacing_clock::time_point now, size_t level);

    void launched(pacing_clock::time_point now);

private:
    pacing_clock::time_point d_launched;
    pacing_clock::time_point d_changed;
    pacing_clock::time_point d_eager_until;
    pacing_clock::duration d_eager_for = period;
    size_t d_level = 0;
    bool d_waited = false;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/pacer.h"

#include <cmath>

namespace gr::cldsp::tests {

//! A stretch of simulated time, in seconds.
struct spell {
    double from = 0;
    double to = 0;

    bool holds(double now) const { return from <= now && now < to; }
};

//! A block as the simulation has it. It takes from all its inputs in step.
struct model_block {
    graph::role kind = graph::role::stock;
    std::vector<size_t> feeds; //!< Earlier blocks
    size_t decimation = 1;
    size_t interpolation = 1;
    size_t skips = 0; //!< Items that it swallows at the start

    double rate = INFINITY;  //!< The most items a second that it takes; for a source, makes
    bool catches_up = false; //!< After a delay it makes up for lost time in a burst.
    spell stalls;
    spell drops; //!< It takes items and gives none, as a disabled Copy does.

    // For our blocks, in seconds. They take turns on one device.
    double launch_cost = 0;
    double item_cost = 0;
};

//! Runs a flowgraph in steps of simulated time, under the pacer or as stock GNU Radio would.
class simulation
{
public:
    static constexpr size_t stock_items = 8191;
    static constexpr size_t batch = 1 << 21; //!< At the source's rate
    static constexpr double step = 250e-6;

    simulation(std::vector<model_block> blocks, bool as_stock);

    void run_until(double seconds);

    //! The most flow that has waited along any path, for a twentieth of a second or more.
    double peak_backlog() const { return d_peak; }

    //! The flow that the last block has taken.
    double delivered() const;

    const graph& shape() const { return d_shape; }
    uint64_t launches() const { return d_launches; }

private:
    struct state {
        double credit = 0;
        size_t skipped = 0;
        double launched = -1;
    };

    size_t window(size_t edge) const;
    size_t waiting(size_t node) const;
    size_t room(size_t node) const;
    size_t possible(size_t node) const;
    void move(size_t node, size_t items);
    void run_host_block(size_t node);
    bool wants_to_launch(size_t node) const;
    void run_device();
    void note_backlog();

    std::vector<model_block> d_blocks;
    std::vector<state> d_states;
    graph d_shape;
    std::optional<pacer> d_pacer;
    traffic d_seen;
    double d_now = 0;
    double d_peak = 0;
    double d_lowest = 0; //!< The least backlog since d_lowest_since
    double d_lowest_since = 0;

    uint64_t d_launches = 0;
    size_t d_on_device = 0;
    size_t d_launch_items = 0;
    double d_launch_left = 0;
};

} // namespace gr::cldsp::tests

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/sizes.h"
#include "runtime/region.h"

#include <mutex>

namespace gr::cldsp {

/*!
 * One run of a flowgraph, from start() or unlock() until all our blocks have stopped: its graph,
 * its rings, its regions and its pacer. The first of our blocks to start makes it for all.
 */
class execution
{
public:
    //! Sees that `member`, and each of our blocks that streams join to it, takes part in one.
    static void begin_with(runner& member);

    explicit execution(runner& any);
    execution(const execution&) = delete;
    execution& operator=(const execution&) = delete;
    ~execution();

    // For the thread of the block that is node `index`.

    //! Returns when the block has ended, or for a region's first block when the region has.
    void run(size_t index);
    void stop(size_t index);

    // For any thread.

    //! A setter of that node has been called.
    void note_change(size_t index);

    //! Whether all blocks of that node's region are twins, whose stock blocks can take over.
    bool can_hand_over(size_t index) const;

    //! Lets the pacer look at the flowgraph, unless it has just done so.
    void update_marks();

    //! Waits while messages that the node's items have caused could be overtaken by its end.
    void let_messages_arrive(size_t index) const;

    const scheduler::topology& found() const { return d_found; }
    runner& runner_of(size_t index) const { return *d_runners[index]; }

    //! What an edge must hold beyond stock's ring for its fork's other branch to deliver.
    size_t lag(size_t edge) const { return d_lags[edge]; }

private:
    using clock = std::chrono::steady_clock;

    void build();
    sizes choose_sizes(double scale) const;
    size_t least_items(size_t edge) const;
    size_t history_in_ring(size_t edge) const;
    std::vector<size_t> items_to_keep(const sizes& chosen) const;
    void hint_at_sharing() const;
    region& region_of(size_t index) const { return *d_regions[d_found.shape.nodes[index].region]; }

    scheduler::topology d_found;
    std::vector<runner*> d_runners; //!< For each node; null for stock blocks
    std::vector<std::unique_ptr<region>> d_regions;
    std::vector<std::atomic<size_t>> d_lags;
    std::atomic<bool> d_steered{ false };
    const clock::time_point d_began = clock::now();

    std::mutex d_pacer_mutex; //!< Guards these two
    std::optional<pacer> d_pacer;
    traffic d_seen;
};

} // namespace gr::cldsp

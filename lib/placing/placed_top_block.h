// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/front_end.h"
#include "scheduler/flat_graph.h"

#include <gnuradio/top_block.h>

#include <chrono>

namespace gr::cldsp {

class plan;

/*!
 * Runs a program's flowgraph in its place, with twins wherever they gain.
 *
 * The program's own top block is never started, and keeps its stock blocks and its hierarchy, so
 * the program can go on to change it. At each start and each last unlock() it is flattened and
 * planned, and this one is wired from the plan.
 */
class CLDSP_API placed_top_block : public gr::top_block
{
public:
    placed_top_block(const gr::top_block_sptr& original, bool catch_exceptions, front_end program);
    ~placed_top_block() override;

    // GNU Radio's start() and wait() are not virtual, so call these around them.
    void before_start();
    void after_start();
    void after_wait();

    void lock() override;
    void unlock() override;

    //! As JSON, where each block runs and why. Before the first start, that is what would be
    //! decided.
    std::string report() const;

private:
    using clock = std::chrono::steady_clock;
    class root;

    void place();
    void rewire(scheduler::flat_graph next);

    const gr::top_block_sptr d_original;
    const front_end d_program;
    const std::shared_ptr<root> d_root;

    std::mutex d_placing_mutex; //!< Guards these three
    scheduler::flat_graph d_wiring;
    int d_locks = 0;
    bool d_running = false;

    mutable std::mutex d_plan_mutex; //!< Guards the rest, and is never held for long
    std::shared_ptr<const plan> d_plan;
    clock::time_point d_began;
    std::optional<clock::time_point> d_ended;
};

} // namespace gr::cldsp

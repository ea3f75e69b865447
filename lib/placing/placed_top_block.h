// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/placer.h"

#include <gnuradio/top_block.h>

namespace gr::cldsp {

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
    class root;

    void place();
    void rewire(scheduler::flat_graph next);

    const gr::top_block_sptr d_original;
    const std::shared_ptr<root> d_root;
    placer d_placer;

    std::mutex d_placing_mutex; //!< Guards these three
    scheduler::flat_graph d_wiring;
    int d_locks = 0;
    bool d_running = false;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/front_end.h"
#include "scheduler/flat_graph.h"

#include <chrono>

namespace gr::cldsp {

class plan;

namespace opencl {
class intermission;
}

//! Plans one flowgraph each time that it starts or is unlocked, and keeps its report. Calls of
//! place() and release() must not overlap.
class placer
{
public:
    placer(std::string flowgraph, front_end program);

    //! Makes the twins for `flat`, and gives `wire` the flowgraph that has them in it.
    void place(scheduler::flat_graph flat, const std::function<void(scheduler::flat_graph)>& wire);

    //! The report's time counts from the first of these to the second.
    void begin_run();
    void end_run();

    //! Call the first before each lock(), and the second after each unlock(). Meanwhile the twins'
    //! buffers are kept.
    void pause();
    void resume();

    //! Call it once the flowgraph's threads have been started.
    void show_counts() const;

    //! Waits until none of its twins runs.
    void wait_for_twins() const;

    //! Lets go of the flowgraph's blocks, and keeps only the report.
    void release();

    //! As JSON, where each block runs and why. If nothing has been placed yet, that is what would
    //! be decided for the flowgraph that `flatten` gives.
    std::string report(const std::function<scheduler::flat_graph()>& flatten) const;

private:
    using clock = std::chrono::steady_clock;

    std::shared_ptr<const plan> latest() const;

    const std::string d_flowgraph;
    const front_end d_program;

    mutable std::mutex d_mutex; //!< Guards the rest, and is never held for long
    std::shared_ptr<const plan> d_plan;
    std::string d_last_report;
    std::vector<std::shared_ptr<opencl::intermission>> d_pauses;
    clock::time_point d_began;
    std::optional<clock::time_point> d_ended;
};

} // namespace gr::cldsp

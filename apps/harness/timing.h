// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/workload.h"

#include <functional>
#include <vector>

namespace gr::cldsp::harness {

//! Repeated measurements of one thing.
struct spread {
    double median = 0;
    double least = 0;
    double most = 0;

    static spread of(std::vector<double> values);
};

struct timing_plan {
    double seconds = 0.2; //!< Of the warm-up, and of each repeat
    int repeats = 5;

    //! Whether sources copy every sample into their ring. If not, they fill it once and then only
    //! count.
    bool writing_sources = false;

    //! The least size of every ring that a stock block writes; 0 leaves GNU Radio's default.
    size_t ring_bytes = 0;
};

struct timing {
    spread samples_per_second;
    double host_cores = 0; //!< Processor time of the whole process over the time that passed

    //! The process's resident memory after the warm-up, and at the end.
    double first_resident_bytes = 0;
    double last_resident_bytes = 0;

    //! The shares of the time that our blocks spent in each, summed over the blocks.
    double in_kernels = 0;
    double in_transfers = 0;

    double buffer_bytes = 0; //!< Of all our blocks, while they run
    double bytes_up = 0;     //!< Each second, to the device
    double bytes_down = 0;
};

//! Runs the circuit between endless sources and sinks that touch nothing, and times finished work.
timing time_flowgraph(const workload& work, const circuit& made, const timing_plan& plan);

//! Starts a flowgraph that has the blocks of `made`, times `count` as below, and stops it.
timing time_running(gr::top_block& graph, const circuit& made, const timing_plan& plan,
                    const std::function<double()>& count);

//! The rate at which `count`, a running total, grows. Each repeat lasts until it has moved.
timing time_counter(const std::function<double()>& count, const timing_plan& plan);

} // namespace gr::cldsp::harness

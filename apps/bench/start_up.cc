// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"

#include <chrono>

namespace gr::cldsp::bench {

namespace {

void time_construction(const harness::workload& work, const request& asked, row& line)
{
    using clock = std::chrono::steady_clock;
    work.ours(asked.where); // This fills the driver's cache of compiled kernels.
    std::vector<double> times;
    for (int repeat = 0; repeat < asked.plan.repeats; ++repeat) {
        const auto began = clock::now();
        const harness::circuit made = work.ours(asked.where);
        times.push_back(std::chrono::duration<double, std::milli>(clock::now() - began).count());
    }
    line.value = harness::spread::of(times);
}

} // namespace

std::vector<measurement> start_up_measurements()
{
    std::vector<measurement> all;
    for (const harness::workload& work :
         { harness::filter_workload(1024), harness::fft_workload(1024, true, true),
           harness::fft_workload(65536, true, true), harness::channelizer_workload(64, 2048),
           harness::correlator_workload(4, 8192, 512, true),
           harness::xengine_workload(64, 2, 256, 4096, "ci8") }) {
        all.push_back(
            { { "Time to make a block, with warm caches", "start/" + work.name, work.title, "ms" },
              [work](const request& asked, row& line) { time_construction(work, asked, line); } });
    }
    return all;
}

} // namespace gr::cldsp::bench

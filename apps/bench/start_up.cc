// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"

#include <gnuradio/cldsp/ddc_bank_ccf.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>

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

//! Retunes channel 0 of a bank of so many tuners.
measurement retuning(size_t tuners)
{
    return { { "Time to retune one channel", "retune/" + std::to_string(tuners),
               std::to_string(tuners) + " tuner(s), 1024 taps, decimation 16", "ms" },
             [tuners](const request& asked, row& line) {
                 using clock = std::chrono::steady_clock;
                 const auto taps = harness::low_pass_taps(1024, 16);
                 const auto& [device, batch] = asked.where;
                 const auto bank =
                     ddc_bank_ccf::make(16, taps, std::vector<double>(tuners), 1, device, batch);
                 const auto alone =
                     freq_xlating_fir_filter_ccf::make(16, taps, 0, 1, device, batch);
                 std::vector<double> times;
                 for (int repeat = 0; repeat < 3 * asked.plan.repeats; ++repeat) {
                     const auto began = clock::now();
                     tuners > 1 ? bank->set_center_freq(0, 0.01 * repeat)
                                : alone->set_center_freq(0.01 * repeat);
                     times.push_back(
                         std::chrono::duration<double, std::milli>(clock::now() - began).count());
                 }
                 line.value = harness::spread::of(times);
             } };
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
    all.insert(all.end(), { retuning(1), retuning(64) });
    return all;
}

} // namespace gr::cldsp::bench

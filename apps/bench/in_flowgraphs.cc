// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <stdexcept>

namespace gr::cldsp::bench {

namespace {

constexpr size_t large_ring_bytes = size_t{ 4 } << 20;

double fastest_stock(const harness::workload& work, harness::timing_plan plan, size_t ring_bytes)
{
    plan.ring_bytes = ring_bytes;
    double best = 0;
    for (const harness::stock_form& form : work.stock) {
        best = std::max(best, time_flowgraph(work, form(), plan).samples_per_second.median);
    }
    return best * 1e-6;
}

void time_ours(const harness::workload& work, const request& asked, row& line)
{
    const harness::circuit made = work.ours(asked.where);
    const harness::timing ours = time_flowgraph(work, made, asked.plan);
    line.value = scaled(ours.samples_per_second, 1e-6);
    line.extras[host_cores] = ours.host_cores;
    line.extras[in_kernels] = 100 * ours.in_kernels;
    line.extras[in_transfers] = 100 * ours.in_transfers;
    line.extras[host_memory] = ours.last_resident_bytes / mebibyte;
    line.extras[device_memory] = ours.buffer_bytes / mebibyte;
    if (made.blocks.size() == 1) {
        line.extras[of_bus] = 100 * share_of_bus(asked, ours.bytes_up, ours.bytes_down);
    }
    if (!made.inputs.empty()) {
        harness::timing_plan writing = asked.plan;
        writing.writing_sources = true;
        line.extras[ours_written] =
            time_flowgraph(work, made, writing).samples_per_second.median * 1e-6;
    }
}

void measure(const harness::workload& work, const request& asked, row& line)
{
    require_right_answer(work, asked);
    time_ours(work, asked, line);
    if (asked.with_stock && !work.stock.empty()) {
        harness::timing_plan plan = asked.plan;
        line.extras[stock_default] = fastest_stock(work, plan, 0);
        line.extras[stock_large] = fastest_stock(work, plan, large_ring_bytes);
        if (line.extras.count(ours_written) > 0) {
            plan.writing_sources = true;
            const bool large = line.extras[stock_large] > line.extras[stock_default];
            line.extras[stock_written] = fastest_stock(work, plan, large ? large_ring_bytes : 0);
        }
    }
}

//! How much the process grows while the stream gets ten times as long.
void measure_growth(const request& asked, row& line)
{
    const harness::workload work = harness::filter_workload(1024);
    harness::timing_plan plan = asked.plan;
    plan.repeats = 9;
    const harness::timing run = time_flowgraph(work, work.ours(asked.where), plan);
    line.value =
        harness::spread::of({ (run.last_resident_bytes - run.first_resident_bytes) / mebibyte });
}

} // namespace

void require_right_answer(const harness::workload& work, const request& asked)
{
    if (const double error = check(work, asked.where); !(error <= work.tolerance)) {
        throw std::runtime_error("wrong result, off by " + std::to_string(error));
    }
}

std::vector<measurement> flowgraph_measurements()
{
    std::vector<measurement> all;
    for (const harness::workload& work : harness::catalogue()) {
        all.push_back(
            { { "In a flowgraph, input rate", "flowgraph/" + work.name, work.title, "MS/s" },
              [work](const request& asked, row& line) { measure(work, asked, line); } });
    }
    all.push_back({ { "Ten times the stream", "growth/stream",
                      "Host memory gained by a 1024-tap filter", "MiB" },
                    measure_growth });
    return all;
}

} // namespace gr::cldsp::bench

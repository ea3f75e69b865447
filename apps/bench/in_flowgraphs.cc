// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <stdexcept>

namespace gr::cldsp::bench {

namespace {

constexpr size_t large_ring_bytes = size_t{ 4 } << 20;

harness::spread fastest_stock(const harness::workload& work, harness::timing_plan plan,
                              size_t ring_bytes)
{
    plan.ring_bytes = ring_bytes;
    harness::spread best;
    for (const harness::stock_form& form : work.stock) {
        const harness::spread rate = time_flowgraph(work, form.make(), plan).samples_per_second;
        best = rate.median > best.median ? rate : best;
    }
    return scaled(best, 1e-6);
}

void measure(const harness::workload& work, const request& asked, row& line)
{
    if (const double error = check(work, asked.where); !(error <= work.tolerance)) {
        throw std::runtime_error("wrong result, off by " + std::to_string(error));
    }
    const harness::timing ours = time_flowgraph(work, work.ours(asked.where), asked.plan);
    line.value = scaled(ours.samples_per_second, 1e-6);
    line.host_cores = ours.host_cores;
    if (asked.with_stock && !work.stock.empty()) {
        line.stock = fastest_stock(work, asked.plan, 0);
        line.stock_large_rings = fastest_stock(work, asked.plan, large_ring_bytes);
    }
}

} // namespace

std::vector<measurement> flowgraph_measurements()
{
    std::vector<measurement> all;
    for (const harness::workload& work : harness::catalogue()) {
        all.push_back(
            { { "In a flowgraph, input rate", "flowgraph/" + work.name, work.title, "MS/s" },
              [work](const request& asked, row& line) { measure(work, asked, line); } });
    }
    return all;
}

} // namespace gr::cldsp::bench

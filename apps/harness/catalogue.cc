// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace gr::cldsp::harness {

std::vector<workload> catalogue()
{
    std::vector<workload> all;
    for (const auto part : { elementwise_workloads, analog_workloads, loop_workloads,
                             routing_workloads, filter_workloads, spectral_workloads,
                             array_workloads, observatory_workloads, chain_workloads }) {
        for (workload& each : part()) {
            all.push_back(std::move(each));
        }
    }
    return all;
}

workload workload_named(const std::string& name)
{
    std::string names;
    for (const workload& each : catalogue()) {
        if (each.name == name) {
            return each;
        }
        names += " " + each.name;
    }
    throw std::invalid_argument("there is no test called " + name + ". There are:" + names);
}

workload on_both_sides(const std::string& name, const std::string& title,
                       const std::function<circuit(const side&)>& declare)
{
    return { name, title, [=](const target& on) { return declare({ on }); }, { [=] {
                 return declare({});
             } } };
}

void allow_for_drift(workload& work)
{
    work.check_samples = 8192;
    work.tolerance = 2e-3;
}

std::vector<gr_complex> distinct_values(size_t count)
{
    std::vector<gr_complex> values(count);
    for (size_t i = 0; i < count; ++i) {
        values[i] = std::polar(0.5F + 0.5F * float(i) / float(count), float(i));
    }
    return values;
}

std::vector<float> low_pass_taps(size_t count, double decimation)
{
    std::vector<float> taps(count);
    for (size_t i = 0; i < count; ++i) {
        const double from_middle = double(i) - double(count - 1) / 2;
        const double angle = 0.8 * M_PI * from_middle / decimation;
        const double window = std::pow(std::cos(M_PI * from_middle / double(count + 1)), 2);
        taps[i] = float(window * (angle == 0 ? 1 : std::sin(angle) / angle));
    }
    const double gain = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (float& tap : taps) {
        tap = float(tap / gain);
    }
    return taps;
}

} // namespace gr::cldsp::harness

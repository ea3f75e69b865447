// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::cldsp::residency {

struct test_case {
    std::string name;
    std::string program; ///< The case that the child runs: `name`, unless only settings differ
    std::string description;
    bool safe;                       ///< It must pass on every driver
    std::string driver_setting = {}; ///< A debug key of Intel's driver, as "NAME=VALUE"
};

const std::vector<test_case>& all_cases();

} // namespace gr::cldsp::residency

// The cases. Each returns if it passes, and ends the process with status 1 for wrong data.
void run_opencl_case(const std::string& name, size_t rounds, const std::string& device,
                     bool lockstep);
void run_flowgraph_case(bool ring_pointers, size_t rounds, const std::string& device,
                        bool lockstep);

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
    std::string transfer = {};       ///< The strategy of gr-cldsp's blocks, if not the usual one
};

const std::vector<test_case>& all_cases();

/// What a child prints if it could not judge values.
constexpr const char* only_counted = "items counted only: no kernel runs here";

} // namespace gr::cldsp::residency

// The cases. Each returns if it passes, and ends the process with status 1 for wrong data.
void run_opencl_case(const std::string& name, size_t rounds, const std::string& device,
                     bool lockstep);
void run_flowgraph_case(const std::string& name, size_t rounds, const std::string& device,
                        bool lockstep);

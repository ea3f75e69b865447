// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/timing.h"

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace gr::cldsp::bench {

//! One line of the benchmark.
struct row {
    std::string section;
    std::string name;
    std::string title;
    std::string unit;
    harness::spread value;
    std::optional<double> host_cores;

    //! The fastest stock form, in the same unit, with default rings and with large ones.
    std::optional<harness::spread> stock;
    std::optional<harness::spread> stock_large_rings;

    //! Why there is no figure. Empty if there is one.
    std::string failure;
};

//! What was asked for on the command line.
struct request {
    harness::target where;
    harness::timing_plan plan;
    bool with_stock = true;
};

//! A measurement that has not been made yet. `take` fills in the figures, or throws.
struct measurement {
    row blank;
    std::function<void(const request&, row&)> take;
};

// The sections.
std::vector<measurement> flowgraph_measurements();
std::vector<measurement> device_measurements();
std::vector<measurement> realtime_measurements();

harness::spread scaled(harness::spread values, double factor);

//! Prints a row, under its section's heading if it is the section's first.
void print(std::ostream& out, const row& line, bool first_of_section);

void to_json(nlohmann::ordered_json& out, const row& line);

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/timing.h"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace gr::cldsp::bench {

// The names of a row's extra figures. Rates are medians in the row's unit.
constexpr const char* host_cores = "host_cores";
constexpr const char* kept_up = "throttle_rate_percent";
constexpr const char* in_kernels = "kernel_percent";
constexpr const char* in_transfers = "transfer_percent";
constexpr const char* of_bus = "bus_percent";
constexpr const char* host_memory = "host_mib";
constexpr const char* device_memory = "device_mib";
constexpr const char* stock_default = "stock_default_rings";
constexpr const char* stock_large = "stock_large_rings";
constexpr const char* stock_source = "behind_stock_source";
constexpr const char* ours_written = "written_source";
constexpr const char* stock_written = "stock_written_source";

constexpr double mebibyte = 1 << 20;

//! One line of the benchmark.
struct row {
    std::string section;
    std::string name;
    std::string title;
    std::string unit;
    harness::spread value;

    //! Further figures, each under a name that says its unit. A row has those that apply to it.
    std::map<std::string, double> extras;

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
std::vector<measurement> file_measurements();
std::vector<measurement> device_measurements();
std::vector<measurement> realtime_measurements();
std::vector<measurement> start_up_measurements();

//! The share of the time that the bus, one way at a time, needs for so many bytes a second.
double share_of_bus(const request& asked, double up, double down);

//! Throws unless our blocks give the right answer to `work`.
void require_right_answer(const harness::workload& work, const request& asked);

//! `value` with three or more significant digits.
std::string figure(double value);

harness::spread scaled(harness::spread values, double factor);

//! Prints a row, under its section's heading if it is the section's first.
void print(std::ostream& out, const row& line, bool first_of_section);

//! Has Matplotlib draw the rows of `results`, which is what --json prints, that stock also ran.
void plot(const std::string& results, std::string path);

void to_json(nlohmann::ordered_json& out, const row& line);

} // namespace gr::cldsp::bench

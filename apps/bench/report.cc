// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <nlohmann/json.hpp>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

namespace gr::cldsp::bench {

namespace {

//! The columns of extra figures, and their headings.
const std::vector<std::pair<const char*, const char*>> columns{
    { host_cores, "cores" },        { host_memory, "host MiB" },
    { device_memory, "dev MiB" },   { stock_default, "stock" },
    { stock_large, "st. large" },   { ours_written, "written" },
    { stock_written, "st. writ." }, { in_kernels, "kernel %" },
    { in_transfers, "copy %" },     { of_bus, "bus %" },
    { kept_up, "rate %" },          { stock_source, "st. source" },
};

} // namespace

std::string figure(double value)
{
    const int exponent =
        std::isnormal(value) ? static_cast<int>(std::floor(std::log10(std::abs(value)))) : 0;
    return fmt::format("{:.{}f}", value, std::clamp(2 - exponent, 0, 6));
}

harness::spread scaled(harness::spread values, double factor)
{
    return { values.median * factor, values.least * factor, values.most * factor };
}

void print(std::ostream& out, const row& line, bool first_of_section)
{
    std::string heading = fmt::format("\n{:<62}{:>12}  {:<17}", line.section, "median", "range");
    std::string text =
        fmt::format("{:<62}{:>7} {:<4}  {:<17}", line.title, figure(line.value.median), line.unit,
                    figure(line.value.least) + " - " + figure(line.value.most));
    for (const auto& [name, title] : columns) {
        const auto found = line.extras.find(name);
        heading += fmt::format("{:>10}", found != line.extras.end() ? title : "");
        text += fmt::format("{:>10}", found != line.extras.end() ? figure(found->second) : "");
    }
    if (first_of_section) {
        out << heading.substr(0, heading.find_last_not_of(' ') + 1) << '\n';
    }
    if (!line.failure.empty()) {
        text = fmt::format("{:<62}FAILED: {}", line.title, line.failure);
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << std::endl; // Rows are the progress.
}

void to_json(nlohmann::ordered_json& out, const row& line)
{
    out = { { "section", line.section }, { "name", line.name }, { "title", line.title } };
    if (!line.failure.empty()) {
        out["failure"] = line.failure;
        return;
    }
    out["unit"] = line.unit;
    out["median"] = line.value.median;
    out["least"] = line.value.least;
    out["most"] = line.value.most;
    for (const auto& [name, value] : line.extras) {
        out[name] = value;
    }
}

} // namespace gr::cldsp::bench

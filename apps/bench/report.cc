// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <nlohmann/json.hpp>
#include <spdlog/fmt/fmt.h>

namespace gr::cldsp::bench {

namespace {

//! The columns of extra figures, and their headings.
const std::vector<std::pair<const char*, const char*>> columns{
    { host_cores, "cores" },        { host_memory, "host MiB" },  { device_memory, "dev MiB" },
    { stock_default, "stock" },     { stock_large, "st. large" }, { ours_written, "written" },
    { stock_written, "st. writ." },
};

} // namespace

std::string figure(double value)
{
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100 ? 1 : 0);
}

harness::spread scaled(harness::spread values, double factor)
{
    return { values.median * factor, values.least * factor, values.most * factor };
}

void print(std::ostream& out, const row& line, bool first_of_section)
{
    if (first_of_section) {
        out << fmt::format("\n{:<62}{:>12}  {:<14}", line.section, "median", "range");
        for (const auto& [name, heading] : columns) {
            out << fmt::format("{:>10}", line.extras.count(name) > 0 ? heading : "");
        }
        out << '\n';
    }
    out << fmt::format("{:<62}", line.title);
    if (!line.failure.empty()) {
        out << "FAILED: " << line.failure << std::endl;
        return;
    }
    out << fmt::format("{:>7} {:<4}  {:<14}", figure(line.value.median), line.unit,
                       figure(line.value.least) + " - " + figure(line.value.most));
    for (const auto& column : columns) {
        const auto found = line.extras.find(column.first);
        out << fmt::format("{:>10}", found != line.extras.end() ? figure(found->second) : "");
    }
    out << std::endl;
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

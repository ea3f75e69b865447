// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <nlohmann/json.hpp>
#include <spdlog/fmt/fmt.h>

namespace gr::cldsp::bench {

namespace {

std::string figure(double value)
{
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100 ? 1 : 0);
}

nlohmann::ordered_json json_of(const harness::spread& values)
{
    return { { "median", values.median }, { "least", values.least }, { "most", values.most } };
}

} // namespace

harness::spread scaled(harness::spread values, double factor)
{
    return { values.median * factor, values.least * factor, values.most * factor };
}

void print(std::ostream& out, const row& line, bool first_of_section)
{
    if (first_of_section) {
        out << fmt::format("\n{:<62}{:>12}  {:<15}{:>6}  {}\n", line.section, "median", "range",
                           "cores", line.stock ? "stock, default / large rings" : "");
    }
    out << fmt::format("{:<62}", line.title);
    if (!line.failure.empty()) {
        out << "FAILED: " << line.failure << std::endl;
        return;
    }
    out << fmt::format("{:>7} {:<4}  {:<15}{:>6}", figure(line.value.median), line.unit,
                       figure(line.value.least) + " - " + figure(line.value.most),
                       line.host_cores ? fmt::format("{:.2f}", *line.host_cores) : "");
    if (line.stock && line.stock_large_rings) {
        out << "  " << figure(line.stock->median) << " / "
            << figure(line.stock_large_rings->median);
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
    out["value"] = json_of(line.value);
    if (line.host_cores) {
        out["host_cores"] = *line.host_cores;
    }
    if (line.stock && line.stock_large_rings) {
        out["stock"] = json_of(*line.stock);
        out["stock_large_rings"] = json_of(*line.stock_large_rings);
    }
}

} // namespace gr::cldsp::bench

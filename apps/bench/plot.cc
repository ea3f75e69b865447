// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>

namespace gr::cldsp::bench {

namespace {

constexpr int label_width = 330;
constexpr int bars_width = 480;
constexpr int bar_height = 11;
constexpr int row_height = 3 * bar_height + 9;
constexpr int top = 64;

struct series {
    const char* name;
    const char* colour;
};

constexpr std::array<series, 3> all_series{ { { "gr-cldsp", "#1b5fa8" },
                                              { "with a source that writes", "#7fb2e5" },
                                              { "stock GNU Radio, best form", "#d9822b" } } };

std::array<double, 3> rates_of(const row& line)
{
    const auto written = line.extras.find(ours_written);
    return { line.value.median, written != line.extras.end() ? written->second : 0,
             std::max(line.extras.at(stock_default), line.extras.at(stock_large)) };
}

std::string text(int x, int y, const std::string& words, const char* attributes = "")
{
    std::string escaped;
    for (const char letter : words) {
        escaped += letter == '&'   ? "&amp;"
                   : letter == '<' ? "&lt;"
                   : letter == '>' ? "&gt;"
                                   : std::string(1, letter);
    }
    return fmt::format("<text x='{}' y='{}' {}>{}</text>\n", x, y, attributes, escaped);
}

std::string bar(int x, int y, int width, const char* colour)
{
    return fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='{}'/>\n", x, y, width,
                       bar_height - 1, colour);
}

} // namespace

void plot(std::ostream& out, const std::string& heading, const std::vector<row>& rows)
{
    std::vector<row> shown;
    double fastest = 0;
    for (const row& line : rows) {
        if (line.failure.empty() && line.extras.count(stock_large) > 0) {
            const auto rates = rates_of(shown.emplace_back(line));
            fastest = std::max(fastest, *std::max_element(rates.begin(), rates.end()));
        }
    }

    out << fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' "
                       "font-family='sans-serif' font-size='12'>\n"
                       "<rect width='100%' height='100%' fill='white'/>\n",
                       label_width + bars_width + 50, top + row_height * shown.size() + 6);
    out << text(10, 22, "MS/s into a flowgraph: " + heading, "font-size='15' font-weight='bold'");
    int x = 10;
    for (const series& each : all_series) {
        out << bar(x, 36, 18, each.colour) << text(x + 24, 45, each.name);
        x += 220;
    }
    int y = top;
    for (const row& line : shown) {
        out << text(label_width - 8, y + 20, line.title, "text-anchor='end'");
        const auto rates = rates_of(line);
        for (size_t i = 0; i < rates.size(); ++i) {
            const int width = int(bars_width * rates[i] / fastest) + 1;
            const int bar_y = y + int(i) * bar_height;
            if (rates[i] > 0) {
                out << bar(label_width, bar_y, width, all_series[i].colour)
                    << text(label_width + width + 4, bar_y + 9, figure(rates[i]), "font-size='10'");
            }
        }
        y += row_height;
    }
    out << "</svg>\n";
}

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/logger.h>

#include <boost/program_options.hpp>
#include <nlohmann/json.hpp>

#include <iostream>
#include <optional>
#include <regex>

namespace gr::cldsp::bench {

namespace {

namespace po = boost::program_options;

constexpr const char* legend =
    "Sources touch no memory, but for the columns \"written\", where they write every sample.\n"
    "\"stock\" and \"st.\" are GNU Radio's fastest form, with default rings or large ones of 4 "
    "MiB.\n"
    "\"st. source\" is the same flowgraph behind stock's file_source.\n"
    "\"kernel %\" and \"copy %\" are shares of the time, summed over the blocks; the rest is the "
    "host's.\n";

struct options {
    request asked;
    std::string filter;
    std::string plot;
    bool json = false;
    bool list = false;
};

//! Returns nothing if the user only wanted help.
std::optional<options> parse(int argc, char** argv)
{
    options chosen;
    harness::timing_plan& plan = chosen.asked.plan;
    bool no_stock = false;
    po::options_description known("Usage: cldsp-bench [options] [FILTER]\n"
                                  "Checks and times the blocks, beside stock GNU Radio");
    // clang-format off
    known.add_options()
        ("help,h", "show this text")
        ("filter", po::value(&chosen.filter), "run only rows whose name matches this regular expression")
        ("list", po::bool_switch(&chosen.list), "list the rows' names")
        ("device", po::value(&chosen.asked.where.device), "gpu, cpu, P:D, or part of a name")
        ("max-batch", po::value(&chosen.asked.where.max_batch), "items in a launch; 0 chooses")
        ("seconds", po::value(&plan.seconds)->default_value(plan.seconds, "0.2"), "length of each repeat")
        ("repeats", po::value(&plan.repeats)->default_value(plan.repeats), "repeats of each row")
        ("plot", po::value(&chosen.plot), "write a chart of the flowgraph rows to this SVG file")
        ("no-stock", po::bool_switch(&no_stock), "do not time the stock blocks")
        ("json", po::bool_switch(&chosen.json), "print JSON; the table goes to standard error");
    // clang-format on
    po::variables_map given;
    po::store(po::command_line_parser(argc, argv)
                  .options(known)
                  .positional(po::positional_options_description().add("filter", 1))
                  .run(),
              given);
    po::notify(given);
    if (given.count("help") > 0) {
        std::cout << known;
        return {};
    }
    if (!(plan.seconds > 0) || plan.repeats < 1) {
        throw std::invalid_argument("--seconds and --repeats must be above 0");
    }
    chosen.asked.with_stock = !no_stock;
    return chosen;
}

std::vector<measurement> matching(const std::string& filter)
{
    const std::regex pattern(filter, std::regex::icase);
    std::vector<measurement> found;
    for (const auto section : { flowgraph_measurements, file_measurements, device_measurements,
                                realtime_measurements, start_up_measurements }) {
        for (const measurement& each : section()) {
            if (std::regex_search(each.blank.name, pattern)) {
                found.push_back(each);
            }
        }
    }
    if (found.empty()) {
        throw std::invalid_argument("no row matches \"" + filter + "\"; --list shows them");
    }
    return found;
}

int run(const options& chosen)
{
    const std::vector<measurement> wanted = matching(chosen.filter);
    if (chosen.list) {
        for (const measurement& each : wanted) {
            std::cout << each.blank.name << '\n';
        }
        return 0;
    }

    auto probe = multiply_ff::make(1, chosen.asked.where.device, 1);
    const std::string device = probe->device_name();
    const std::string transfer = probe->stats().transfer;
    probe.reset(); // Its context would take half a GiB of a card from every row.
    std::vector<row> rows;
    const auto results = [&] {
        const nlohmann::ordered_json all{ { "device", device },
                                          { "transfer", transfer },
                                          { "rows", rows } };
        return all.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    if (!chosen.plot.empty()) { // Tried now, so that a bad name does not cost a whole run.
        plot(results(), chosen.plot);
    }
    std::ostream& table = chosen.json ? std::cerr : std::cout;
    table << device << ", " << transfer << " transfers\n" << legend;

    bool failed = false;
    for (const measurement& each : wanted) {
        row line = each.blank;
        try {
            each.take(chosen.asked, line);
        } catch (const std::exception& error) {
            line.failure = error.what();
            failed = true;
        }
        print(table, line, rows.empty() || rows.back().section != line.section);
        rows.push_back(line);
    }
    if (chosen.json) {
        std::cout << results() << std::endl;
    }
    if (!chosen.plot.empty()) {
        plot(results(), chosen.plot);
    }
    return failed ? 1 : 0;
}

} // namespace

} // namespace gr::cldsp::bench

int main(int argc, char** argv)
{
    try {
        // GNU Radio logs to standard output, and warns whenever a ring is not the size asked for.
        gr::logging::singleton().set_default_level(gr::log_level::off);
        const auto chosen = gr::cldsp::bench::parse(argc, argv);
        return chosen ? gr::cldsp::bench::run(*chosen) : 0;
    } catch (const std::exception& error) {
        std::cerr << "cldsp-bench: " << error.what() << '\n';
        return 1;
    }
}

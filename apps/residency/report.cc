// SPDX-License-Identifier: GPL-3.0-or-later
#include "report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace gr::cldsp::residency {

namespace {

std::set<std::string> rules_in(const std::string& output)
{
    const std::string prefix = "cldsp-checker: ";
    std::set<std::string> rules;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
        const size_t colon = line.find(':', prefix.size());
        if (line.rfind(prefix, 0) == 0 && colon != std::string::npos) {
            rules.insert(line.substr(prefix.size(), colon - prefix.size()));
        }
    }
    return rules;
}

template <typename Test>
bool any(const std::vector<result>& results, bool safe, Test test)
{
    return std::any_of(results.begin(), results.end(), [&](const result& each) {
        return each.subject->safe == safe && test(each);
    });
}

bool ran(const result& row) { return row.outcome != "skipped"; }

std::string about_unsafe_cases(const std::vector<result>& results)
{
    const auto ended = [&](const char* outcome) {
        return any(results, false, [&](const result& row) { return row.outcome == outcome; });
    };
    if (ended("signal") || ended("wrong data") || ended("time-out")) {
        return "An unsafe case failed: on this driver, blocks that pass GNU Radio's buffers to "
               "OpenCL can crash, hang or corrupt data.";
    }
    if (ended("error")) {
        return "An unsafe case could not run to its end; its output says why.";
    }
    if (ended("flagged")) {
        return "The flagged cases break the modelled rules of Intel's driver.";
    }
    if (ended("pass")) {
        return "No unsafe case failed in this run. A race can be missed, so that does not prove "
               "the driver free of the fault.";
    }
    return "No unsafe case was run, so this does not say whether the driver has the fault.";
}

void print_columns(std::ostream& out, const std::string& number, const std::string& name,
                   const std::string& kind, const std::string& description)
{
    out << std::right << std::setw(5) << number << "  " << std::left << std::setw(25) << name
        << std::setw(8) << kind << std::setw(42) << description << std::flush;
}

} // namespace

result result::of(const test_case& subject, const harness::child_end& end)
{
    result row{ &subject, "pass", "", rules_in(end.messages), end.output + end.messages };
    if (end.timed_out) {
        row.outcome = "time-out";
    } else if (end.signal != 0) {
        row.outcome = "signal";
        row.detail = std::to_string(end.signal) + ", " + strsignal(end.signal);
    } else if (end.status != 0) {
        row.outcome = end.status == 1 ? "wrong data" : "error";
    } else if (!row.rules.empty()) {
        row.outcome = "flagged";
        for (const std::string& rule : row.rules) {
            row.detail += (row.detail.empty() ? "" : ", ") + rule;
        }
    } else if (end.output.find(only_counted) != std::string::npos) {
        row.detail = only_counted;
    }
    return row;
}

bool report::safe_case_failed() const
{
    return any(results, true, [](const result& row) { return row.failed(); });
}

std::string report::conclusion() const
{
    std::string text = about_unsafe_cases(results);
    if (safe_case_failed()) {
        text += "\nA SAFE case failed: do not rely on gr-cldsp with this driver. Please report it, "
                "with the output of --json.";
    } else if (any(results, true, ran)) {
        text += "\nEvery safe case that ran passed. These are the ways in which gr-cldsp moves "
                "samples on Intel's driver.";
    }
    if (any(results, true, [](const result& row) { return row.detail == only_counted; })) {
        text += "\nNo kernel runs on this device, so flowgraphs were judged by their item counts "
                "and not by their values.";
    }
    if (model) {
        text += "\nThis is a model written from the driver's source, not a run of that driver.";
    }
    return text;
}

void report::print_heading() const
{
    std::cout << "Device: " << selector << "  " << device << "\nDriver: " << platform
              << ", version " << driver_version << "\nRounds: " << rounds << "\n"
              << (model ? "Judged by a MODEL of Intel's NEO driver\n" : "") << "\n";
    print_columns(std::cout, "", "Case", "Kind", "What it does");
    std::cout << "Result\n";
}

void report::print_case(std::ostream& out, const test_case& subject, size_t number, size_t count)
{
    print_columns(out, std::to_string(number) + "/" + std::to_string(count), subject.name,
                  subject.safe ? "safe" : "unsafe", subject.description);
}

void report::print_outcome(std::ostream& out, const result& row)
{
    out << row.outcome << (row.detail.empty() ? "" : " (" + row.detail + ")") << std::endl;
    if (row.failed() && row.outcome != "flagged") {
        std::istringstream lines(row.output);
        for (std::string line; std::getline(lines, line);) {
            out << "    " << line << "\n";
        }
    }
}

void report::print_json() const
{
    nlohmann::json cases = nlohmann::json::array();
    for (const result& row : results) {
        cases.push_back({ { "name", row.subject->name },
                          { "safe", row.subject->safe },
                          { "description", row.subject->description },
                          { "result", row.outcome },
                          { "detail", row.detail },
                          { "rules", row.rules },
                          { "output", row.output } });
    }
    const nlohmann::json whole = { { "selector", selector },
                                   { "device", device },
                                   { "platform", platform },
                                   { "driver_version", driver_version },
                                   { "model", model },
                                   { "rounds", rounds },
                                   { "cases", cases },
                                   { "ok", !safe_case_failed() },
                                   { "conclusion", conclusion() } };
    // A crashing child may print anything.
    std::cout << whole.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << "\n";
}

} // namespace gr::cldsp::residency

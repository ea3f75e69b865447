// SPDX-License-Identifier: GPL-3.0-or-later
#include "diagnostics/report/report.h"

#include "diagnostics/report/system.h"
#include "harness/child.h"

#include <boost/algorithm/string/join.hpp>

#include <atomic>
#include <chrono>
#include <cstring>
#include <fstream>
#include <future>
#include <mutex>
#include <sstream>
#include <thread>

namespace gr::cldsp::report {

namespace {

using harness::child_end;
using harness::run_child;
using name_list = std::vector<std::string>;

constexpr size_t checks_per_child = 8;
constexpr unsigned most_children = 6; //!< Each has a context, which can take half a GiB of a card.
constexpr size_t most_message_bytes = 4000;

//! Whole flowgraphs, with contexts of their own and shared ones.
const name_list job_names{ "fm-receiver-shared", "power_spectrum_cf", "four-filters",
                           "eight-tuners-shared", "scanner-shared" };

//! The record of something that a child was to do and did not finish.
json unfinished(const child_end& end)
{
    const std::string& text = end.messages;
    return { { "outcome", end.timed_out     ? "out of time"
                          : end.signal != 0 ? "crashed"
                                            : "error" },
             { "message", (end.signal != 0 ? std::string(strsignal(end.signal)) + "\n" : "") +
                              text.substr(0, most_message_bytes) } };
}

//! The JSON that another of our programs has printed, or else why it printed none.
json answer_of(const child_end& end)
{
    const size_t start = std::min(end.output.find('{'), end.output.size());
    const json answer = json::parse(end.output.substr(start), nullptr, false);
    return answer.is_object() ? answer : unfinished(end);
}

//! Cleans the free text, in which a driver may have named files.
void make_anonymous(json& value, const std::string& key = "")
{
    if (value.is_structured()) {
        for (const auto& each : value.items()) {
            make_anonymous(each.value(), each.key());
        }
    } else if (key == "message" || key == "output" || key == "problem") {
        value = anonymous(value.get<std::string>());
    }
}

class collector
{
public:
    collector(const harness::tool& program, double seconds) : d_program(program), d_seconds(seconds)
    {
    }

    double elapsed() const
    {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - d_began).count();
    }

    //! The seconds that are left until a `share` of the whole time has passed.
    double left_until(double share) const { return share * d_seconds - elapsed(); }

    name_list on_device(name_list command) const
    {
        command.insert(command.end(), { "--device", d_program.device() });
        return command;
    }

    //! A record for each name. If a child dies, the name that it had reached is blamed, and a new
    //! child takes the rest.
    json run(const std::string& kind, const name_list& names, double share)
    {
        json records = json::array();
        while (records.size() < names.size() && left_until(share) > 0) {
            const name_list rest(names.begin() + ptrdiff_t(records.size()), names.end());
            const child_end end = run_child(on_device({ "test-clenabled", "--report-part",
                                                        kind + ":" + boost::join(rest, ",") }),
                                            {}, left_until(share));
            std::istringstream lines(end.output);
            for (std::string line; std::getline(lines, line);) {
                if (const json record = json::parse(line, nullptr, false);
                    record.contains("name")) {
                    records.push_back(record);
                }
            }
            if (records.size() < names.size()) {
                json record{ { "name", names[records.size()] } };
                record.update(unfinished(end));
                records.push_back(record);
            }
        }
        while (records.size() < names.size()) {
            records.push_back({ { "name", names[records.size()] }, { "outcome", "not run" } });
        }
        const std::lock_guard lock(d_printing);
        for (const json& each : records) {
            d_program.out() << kind << ": " << each["name"].get<std::string>() << ": "
                            << each["outcome"].get<std::string>() << std::endl;
        }
        return records;
    }

    //! Compiling kernels takes most of the time, so several children check at once.
    json run_checks(const std::vector<harness::workload>& checks)
    {
        std::vector<name_list> batches((checks.size() + checks_per_child - 1) / checks_per_child);
        for (size_t i = 0; i < checks.size(); ++i) {
            batches[i / checks_per_child].push_back(checks[i].name);
        }
        std::vector<json> results(batches.size());
        std::atomic<size_t> taken{ 0 };
        std::vector<std::future<void>> workers(
            std::clamp(std::thread::hardware_concurrency(), 2U, most_children));
        for (std::future<void>& worker : workers) {
            worker = std::async(std::launch::async, [&] {
                // The last batches are the slowest, so they go first.
                for (size_t count = 0; (count = ++taken) <= batches.size();) {
                    const size_t index = batches.size() - count;
                    results[index] = run("checks", batches[index], 1);
                }
            });
        }
        for (std::future<void>& worker : workers) {
            worker.get();
        }
        json all = json::array();
        for (const json& each : results) {
            all.insert(all.end(), each.begin(), each.end());
        }
        return all;
    }

private:
    const harness::tool& d_program;
    const double d_seconds;
    const std::chrono::steady_clock::time_point d_began = std::chrono::steady_clock::now();
    std::mutex d_printing;
};

//! Counts the outcomes of all parts.
json summary_of(const json& all)
{
    std::map<std::string, int> counts;
    for (const char* part : { "jobs", "checks" }) {
        for (const json& each : all[part]) {
            ++counts[each["outcome"]];
        }
    }
    ++counts[all["costs"]["outcome"]];
    const json& cases = all["intel_cases"];
    ++counts[cases.value("outcome", cases.value("ok", false) ? "passed" : "error")];
    return counts;
}

} // namespace

void write(const harness::tool& program, const std::string& path, double seconds,
           const std::vector<harness::workload>& checks)
{
    const auto save = [&](const std::string& text, std::ios::openmode mode) {
        if (!(std::ofstream(path, mode) << text << std::flush)) {
            throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
        }
    };
    save("", std::ios::app); // A bad name should not cost the whole run.

    // The timed parts have the machine to themselves, and may take 40% of the time.
    collector parts(program, seconds);
    json all = describe_system();
    all["opencl"] = answer_of(run_child({ "clview", "--json" }, {}, parts.left_until(1)));
    all["costs"] = parts.run("costs", { "costs" }, 0.2).front();
    all["jobs"] = parts.run("jobs", job_names, 0.4);
    std::future<child_end> cases = std::async(std::launch::async, [&] {
        return run_child(parts.on_device({ "test-clresidency", "--json", "--rounds=200" }), {},
                         parts.left_until(1));
    });
    all["checks"] = parts.run_checks(checks);
    all["intel_cases"] = answer_of(cases.get());
    all["seconds"] = std::round(parts.elapsed());
    const json summary = all["summary"] = summary_of(all);
    make_anonymous(all);
    save(all.dump(2, ' ', false, json::error_handler_t::replace) + '\n', std::ios::out);

    program.out() << "\nWrote " << path << " after " << all["seconds"].get<int>() << " s.\n";
    for (const auto& each : summary.items()) {
        program.out() << "  " << each.key() << ": " << each.value() << '\n';
    }
    if (summary.contains("out of time") || summary.contains("not run")) {
        program.out() << "The time ran out. A second run gets further, since the driver has cached "
                         "the kernels. --report-seconds allows more time.\n";
    }
    if (summary.contains("error") || summary.contains("crashed") ||
        summary.contains("wrong result")) {
        throw std::runtime_error("some parts failed; the report says which");
    }
}

} // namespace gr::cldsp::report

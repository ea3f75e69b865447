// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/tool.h"

#include "harness/checking.h"
#include "harness/timing.h"

#include <gnuradio/cldsp/devices.h>
#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/logger.h>

#include <boost/program_options.hpp>
#include <nlohmann/json.hpp>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <iostream>

namespace gr::cldsp::harness {

namespace po = boost::program_options;
using json = nlohmann::ordered_json;

struct tool::state {
    std::string name;
    po::options_description known;
    po::variables_map given;
    std::vector<std::string> required;
    std::vector<std::string> without_device;

    std::string device;
    int size = 0;
    bool size_is_batch = true;
    timing_plan plan{ 0.1, 3 };

    json summary;
    json tests = json::array();
    bool failed = false;

    state(std::string program, const std::string& heading)
        : name(std::move(program)), known(heading, 100)
    {
    }

    bool has(const std::string& option) const
    {
        return given.count(option) > 0 && !given[option].defaulted();
    }

    void choose_device()
    {
        if (has("gpu") + has("cpu") + has("accel") + has("any") > 1) {
            throw std::invalid_argument("give only one of --gpu, --cpu, --accel and --any");
        }
        if (device.empty()) {
            device = has("gpu") ? "gpu" : has("cpu") ? "cpu" : has("accel") ? "accelerator" : "";
        }
    }

    void describe_device(std::ostream& out)
    {
        const auto probe = multiply_ff::make(1, device, 1);
        for (const device_info& each : devices()) {
            if (each.name == probe->device_name()) {
                summary = { { "device", each.name },
                            { "platform", each.platform },
                            { "type", each.type },
                            { "transfer", probe->stats().transfer } };
                out << "Device Type: "
                    << (each.type == "gpu"   ? "GPU"
                        : each.type == "cpu" ? "CPU"
                                             : "Accelerator")
                    << "\nPlatform Name: " << each.platform << "\nDevice Name: " << each.name
                    << "\nTransfer Strategy: " << probe->stats().transfer << '\n';
                return;
            }
        }
    }

    //! Blocks count their batches in items, which may be vectors or halves of a sample.
    target target_for(const workload& work) const
    {
        if (size == 0 || !size_is_batch) {
            return { device, 0 };
        }
        const circuit probe = work.ours({ device, 1 });
        const size_t item =
            probe.inputs.empty() ? probe.output_item_size(0) : probe.input_item_size(0);
        return { device, int(std::clamp(size * work.sample_bytes / double(item), 1.0, 0x1p28)) };
    }
};

tool::tool(const std::string& name, const std::string& purpose, const std::string& size_meaning)
    : d_state(std::make_unique<state>(name, "Usage: " + name + " [options] [SIZE]\n" + purpose))
{
    timing_plan& plan = d_state->plan;
    // clang-format off
    d_state->known.add_options()
        ("help,h", "show this text")
        ("gpu", "use a GPU")
        ("cpu", "use a CPU device")
        ("accel", "use an accelerator")
        ("any", "use the default device, as without these four")
        ("device", po::value(&d_state->device), "P:D, or part of a name; overrides those four")
        ("seconds", po::value(&plan.seconds)->default_value(plan.seconds, "0.1"), "length of each repeat")
        ("json", "print JSON; the text goes to standard error");
    // clang-format on
    count("repeats", plan.repeats, "repeats of each timing");
    count("size", d_state->size, ("or a bare number: " + size_meaning).c_str());
}

tool::~tool() = default;

void tool::flag(const char* name, bool& value, const char* help)
{
    d_state->known.add_options()(name, po::bool_switch(&value), help);
}

void tool::count(const char* name, int& value, const char* help, int least)
{
    auto* const option = po::value(&value)->notifier([name, least](int given) {
        if (given < least) {
            throw std::invalid_argument(
                fmt::format("--{} is {}, but must be {} or more", name, given, least));
        }
    });
    d_state->known.add_options()(name, value > 0 ? option->default_value(value) : option, help);
}

void tool::text(const char* name, std::string& value, const char* help)
{
    d_state->known.add_options()(name, po::value(&value), help);
}

void tool::require(const std::vector<std::string>& names) { d_state->required = names; }

void tool::open_no_device_with(const std::vector<std::string>& names)
{
    d_state->without_device = names;
}

int tool::run(int argc, char** argv, const std::function<void()>& body)
{
    state& self = *d_state;
    try {
        // GNU Radio logs to standard output, and warns whenever a ring is not the size asked for.
        gr::logging::singleton().set_default_level(gr::log_level::off);
        po::store(po::command_line_parser(argc, argv)
                      .options(self.known)
                      .positional(po::positional_options_description().add("size", 1))
                      .run(),
                  self.given);
        if (self.has("help")) {
            std::cout << self.known;
            return 0;
        }
        po::notify(self.given);
        for (const std::string& option : self.required) {
            if (!self.has(option)) {
                std::cerr << self.known << '\n';
                throw std::invalid_argument("--" + option + " is required");
            }
        }
        if (!(self.plan.seconds > 0 && self.plan.seconds <= 3600)) {
            throw std::invalid_argument("--seconds must be above 0 and at most 3600");
        }
        self.choose_device();
        if (std::none_of(self.without_device.begin(), self.without_device.end(),
                         [&](const std::string& option) { return self.has(option); })) {
            self.describe_device(out());
        }
        body();
    } catch (const std::exception& error) {
        std::cerr << self.name << ": " << error.what() << '\n';
        self.summary["failure"] = error.what();
        self.failed = true;
    }
    if (self.has("json")) {
        self.summary["tests"] = self.tests;
        self.summary["passed"] = !self.failed;
        std::cout << self.summary.dump(2, ' ', false, json::error_handler_t::replace) << '\n';
    }
    return self.failed ? 1 : 0;
}

const std::string& tool::device() const { return d_state->device; }

int tool::size_or(int fallback) const { return d_state->size > 0 ? d_state->size : fallback; }

void tool::let_blocks_choose_batches() { d_state->size_is_batch = false; }

std::ostream& tool::out() const { return d_state->has("json") ? std::cerr : std::cout; }

verdict tool::measure(const workload& work)
{
    const auto rate_of = [&](const circuit& made) {
        return time_flowgraph(work, made, d_state->plan).samples_per_second.median;
    };
    verdict found;
    json record{ { "name", work.name }, { "title", work.title } };
    try {
        const target where = d_state->target_for(work);
        record["error"] = found.error = check(work, where);
        record["tolerance"] = work.tolerance;
        if (!(found.error <= work.tolerance)) {
            throw std::runtime_error(
                fmt::format("wrong result, off by {:.3g} where {:.3g} is allowed", found.error,
                            work.tolerance));
        }
        record["samples_per_second"] = found.rate.emplace(rate_of(work.ours(where)));
        for (const stock_form& form : work.stock) {
            found.stock_rate = std::max(found.stock_rate.value_or(0), rate_of(form()));
            record["stock_samples_per_second"] = *found.stock_rate;
        }
    } catch (const std::exception& error) {
        found = { error.what() };
        record["failure"] = found.failure;
        d_state->failed = true;
    }
    d_state->tests.push_back(record);
    return found;
}

verdict tool::report(const workload& work, int streams)
{
    out() << '\n' << work.title << std::endl;
    verdict found = measure(work);
    if (!found.rate) {
        out() << "FAILED: " << found.failure << std::endl;
        return found;
    }
    constexpr int usual_call = 8192;
    const int samples = d_state->size_is_batch ? size_or(usual_call) : usual_call;
    const auto run_time = [&](const char* label, double rate) {
        out() << fmt::format("{} Run Time: {:.9f} s ({} sps)\n", label, samples / rate,
                             with_commas(rate));
    };
    out() << fmt::format("Check: passed, error {:.2g}\n", found.error);
    run_time("OpenCL", *found.rate);
    if (found.stock_rate) {
        run_time("CPU-only", *found.stock_rate);
    }
    if (streams > 1) {
        out() << "Samples per second: " << with_commas(*found.rate * streams) << " in all, "
              << with_commas(*found.rate) << " per stream\n";
    }
    const double bytes_per_second = *found.rate * streams * work.sample_bytes;
    out() << "Bytes per second: " << with_commas(bytes_per_second) << " ("
          << with_commas(8 * bytes_per_second) << " bits)" << std::endl;
    return found;
}

std::string with_commas(double value)
{
    std::string digits = fmt::format("{:.0f}", value);
    for (auto place = long(digits.size()) - 3; place > 0; place -= 3) {
        digits.insert(place, ",");
    }
    return digits;
}

} // namespace gr::cldsp::harness

// SPDX-License-Identifier: GPL-3.0-or-later
#include "report.h"

#include "opencl/selector.h"
#include "runtime/preferences.h"

#include <boost/program_options.hpp>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iostream>

namespace gr::cldsp::residency {

namespace {

namespace po = boost::program_options;

constexpr int cannot_run = 2;

struct options {
    std::string device;
    std::vector<std::string> cases;
    long rounds = 0;
    double seconds = 0;
    bool model = false;
    bool unsafe = false;
    bool json = false;
    std::string child;
};

/// False if the command line only asked for help.
bool parse(int argc, char** argv, options& chosen)
{
    po::options_description shown(
        "test-clresidency: does this OpenCL driver crash when blocks share a host buffer,\n"
        "and are gr-cldsp's transfers safe on it? Exits with 1 if a safe case fails.\n\nOptions");
    auto add = shown.add_options();
    add("help,h", "show this text and the cases");
    add("device", po::value(&chosen.device), "gpu, cpu, P:D or part of a name");
    add("case", po::value(&chosen.cases)->multitoken(), "run only these cases");
    add("rounds", po::value(&chosen.rounds),
        "rounds of each race (1000; 10000 on Intel's GPU driver; 20 with --model)");
    add("timeout", po::value(&chosen.seconds)->default_value(120), "seconds allowed to each case");
    add("unsafe", po::bool_switch(&chosen.unsafe),
        "run the unsafe cases on a GPU too; they may upset its driver");
    add("model", po::bool_switch(&chosen.model), "judge the cases by a model of Intel's driver");
    add("json", po::bool_switch(&chosen.json), "print JSON; the table goes to standard error");
    po::options_description all;
    all.add(shown).add_options()("child", po::value(&chosen.child));

    po::variables_map given;
    po::store(po::command_line_parser(argc, argv).options(all).positional({}).run(), given);
    po::notify(given);
    if (given.count("help") != 0) {
        std::cout << shown << "\nCases:\n";
        for (const test_case& each : all_cases()) {
            std::cout << "  " << each.name << ": " << each.description << "\n";
        }
        return false;
    }
    if ((given.count("rounds") != 0 && chosen.rounds <= 0) || !(chosen.seconds > 0)) {
        throw std::invalid_argument("--rounds and --timeout must be positive");
    }
    return true;
}

std::vector<const test_case*> select_cases(const options& chosen, bool real_intel_driver)
{
    std::vector<const test_case*> selected;
    const auto& all = all_cases();
    for (const std::string& name : chosen.cases) {
        const auto found = std::find_if(all.begin(), all.end(),
                                        [&](const test_case& each) { return each.name == name; });
        if (found == all.end()) {
            throw std::invalid_argument("there is no case \"" + name + "\"; --help lists them");
        }
        selected.push_back(&*found);
    }
    for (const test_case& each : all) {
        if (chosen.cases.empty() && (each.driver_setting.empty() || real_intel_driver)) {
            selected.push_back(&each);
        }
    }
    return selected;
}

std::string find_layer()
{
    const auto here = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    for (const char* relative : { CHECKER_INSTALLED, CHECKER_BUILT }) {
        if (std::filesystem::exists(here / relative)) {
            return std::filesystem::canonical(here / relative);
        }
    }
    throw std::runtime_error("--model needs " + (here / CHECKER_INSTALLED).string());
}

result run_case(const test_case& subject, const options& chosen, const opencl::device& target)
{
    if (!subject.safe && !chosen.unsafe && target.type != opencl::device_type::cpu) {
        return { &subject, "skipped", "needs --unsafe" };
    }
    std::vector<std::string> arguments = { "test-clresidency",
                                           "--child",
                                           subject.program,
                                           "--device",
                                           target.selector(),
                                           "--rounds",
                                           std::to_string(chosen.rounds) };
    // Freed memory is overwritten, so that a use after free shows.
    std::vector<std::string> settings = { "MALLOC_PERTURB_=165" };
    if (!subject.driver_setting.empty()) {
        settings.insert(settings.end(), { "NEOReadDebugKeys=1", subject.driver_setting });
    }
    if (!subject.transfer.empty()) {
        settings.push_back("CLDSP_TRANSFER=" + subject.transfer);
    }
    if (chosen.model) {
        arguments.emplace_back("--model");
        settings.insert(settings.end(),
                        { "OPENCL_LAYERS=" + find_layer(), "CLDSP_CHECKER_POSE=intel",
                          "CLDSP_CHECKER_IGNORE=", "CLDSP_CHECKER_ON_FINDING=log" });
    }
    return result::of(subject, harness::run_child(arguments, settings, chosen.seconds));
}

long default_rounds(const options& chosen, const opencl::device& target)
{
    if (chosen.model) {
        return 20; // The model forces each collision.
    }
    // The rarest of the known races needs thousands of rounds, and only Intel's GPU driver has it.
    return target.intel_driver() && target.type == opencl::device_type::gpu ? 10000 : 1000;
}

int run_as_parent(options chosen)
{
    const std::string selector = chosen.device.empty() ? setting("device") : chosen.device;
    const opencl::device& target = opencl::select_device(selector);
    if (chosen.rounds == 0) {
        chosen.rounds = default_rounds(chosen, target);
    }
    const auto cases = select_cases(chosen, target.intel_driver() && !chosen.model);
    report run{ target.selector(),
                target.name,
                target.platform_name,
                target.driver_version,
                chosen.model,
                static_cast<size_t>(chosen.rounds),
                {} };
    if (!chosen.json) {
        run.print_heading();
    }
    std::ostream& table = chosen.json ? std::cerr : std::cout;
    for (const test_case* subject : cases) {
        report::print_case(table, *subject, run.results.size() + 1, cases.size());
        run.results.push_back(run_case(*subject, chosen, target));
        report::print_outcome(table, run.results.back());
    }
    if (chosen.json) {
        run.print_json();
    } else {
        std::cout << "\n" << run.conclusion() << "\n";
    }
    return run.safe_case_failed() ? 1 : 0;
}

void run_as_child(const options& chosen)
{
    harness::end_with_parent();
    std::setvbuf(stdout, nullptr, _IONBF, 0); // Some drivers print why they abort.
    if (chosen.child.rfind("flowgraph", 0) == 0) {
        run_flowgraph_case(chosen.child, chosen.rounds, chosen.device, chosen.model);
    } else {
        run_opencl_case(chosen.child, chosen.rounds, chosen.device, chosen.model);
    }
    // A loader without support for layers would make every case look clean.
    if (chosen.model && dlopen(find_layer().c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr) {
        throw std::runtime_error(
            "the OpenCL loader ignored OPENCL_LAYERS; use ocl-icd 2.3 or later");
    }
}

} // namespace

} // namespace gr::cldsp::residency

int main(int argc, char** argv)
{
    using namespace gr::cldsp::residency;
    try {
        options chosen;
        if (!parse(argc, argv, chosen)) {
            return 0;
        }
        if (chosen.child.empty()) {
            return run_as_parent(chosen);
        }
        run_as_child(chosen);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "test-clresidency: " << error.what() << "\n";
        return cannot_run;
    }
}

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/missing_driver.h"
#include "opencl/selector.h"
#include "opencl/status.h"
#include "opencl/transfer.h"
#include "runtime/preferences.h"

#include <boost/program_options.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <sstream>

namespace {

namespace po = boost::program_options;
using namespace gr::cldsp;
using json = nlohmann::ordered_json;

std::vector<std::string> intel_faults(const std::string& version)
{
    std::pair<int, int> release;
    char dot = 0;
    std::istringstream text(version);
    const bool known = bool(text >> release.first >> dot >> release.second);
    std::vector<std::string> faults{ "On Gen8 to Gen11, aborts when two transfers overlap in host "
                                     "memory. Avoided: blocks never show it a ring." };
    if (!known || release < std::pair(22, 20)) {
        faults.emplace_back("Before 22.20, crashes when two threads upload the same host memory. "
                            "Avoided: blocks never show it a ring.");
    }
    if (!known || (release >= std::pair(21, 44) && release < std::pair(23, 22))) {
        faults.emplace_back("From 21.44 to 23.21, reads its table of mapped buffers without a "
                            "lock. Avoided: blocks that share a context hold one.");
    }
    return faults;
}

std::vector<std::string> known_faults(const opencl::device& each)
{
    if (each.too_old()) {
        return { "Offers less than OpenCL 1.2, which blocks need. For Mesa, use rusticl." };
    }
    if (each.intel_driver() && each.type == opencl::device_type::gpu) {
        return intel_faults(each.driver_version);
    }
    if (each.nvidia_driver()) {
        return { "Spins a core while it waits. Lessened: blocks gather small calls." };
    }
    if (each.rusticl_driver() && each.vendor_id == opencl::amd_vendor_id) {
        return { "In Mesa 25.0, aborts when a buffer is filled with a pattern of more than 16 "
                 "bytes. Avoided: blocks write such patterns in pieces." };
    }
    if (each.pocl_driver()) {
        return { "Hides integer division by zero in the whole process, unless "
                 "POCL_SIGFPE_HANDLER=0.",
                 "In 3.1, may abort when several queues run one kernel at once. Avoided: "
                 "launches that could cause it run alone." };
    }
    return {};
}

template <class T>
T query(const opencl::device& each, cl_device_info what)
{
    T value{};
    opencl::check(clGetDeviceInfo(each.id, what, sizeof(value), &value, nullptr), "clGetDeviceInfo",
                  each.name);
    return value;
}

std::vector<std::string> extensions_of(const opencl::device& each)
{
    std::string names;
    opencl::check(cl::Device(each.id, true).getInfo(CL_DEVICE_EXTENSIONS, &names),
                  "clGetDeviceInfo", each.name);
    std::istringstream words(names.substr(0, names.find('\0')));
    return { std::istream_iterator<std::string>(words), {} };
}

json describe(const opencl::device& each)
{
    cl_device_fp_config doubles = 0; // Drivers without doubles may refuse the question.
    clGetDeviceInfo(each.id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(doubles), &doubles, nullptr);
    const auto singles = query<cl_device_fp_config>(each, CL_DEVICE_SINGLE_FP_CONFIG);
    return { { "index", each.index },
             { "selector", each.selector() },
             { "name", each.name },
             { "type", to_string(each.type) },
             { "driver_version", each.driver_version },
             { "opencl_version", each.opencl_version },
             { "clock_mhz", query<cl_uint>(each, CL_DEVICE_MAX_CLOCK_FREQUENCY) },
             { "compute_units", each.compute_units },
             { "max_workgroup_size", each.max_group },
             { "memory_bytes", each.global_memory },
             { "max_allocation_bytes", each.max_allocation },
             { "unified_memory", each.unified_memory },
             { "max_parameter_bytes", each.max_parameter_bytes },
             { "base_alignment_bytes", each.base_alignment },
             { "address_bits", each.address_bits },
             { "constant_memory_bytes", each.constant_memory },
             { "local_memory_bytes", each.local_memory },
             { "doubles", doubles != 0 },
             { "double_fma", (doubles & CL_FP_FMA) != 0 },
             { "single_fma", each.has_fma },
             { "denormals", (singles & CL_FP_DENORM) != 0 },
             { "extensions", extensions_of(each) },
             { "transfer", to_string(opencl::choose_strategy(each, setting("transfer"))) },
             { "known_faults", known_faults(each) } };
}

json survey()
{
    json all = json::array();
    for (const opencl::platform& each : opencl::platforms()) {
        json record{ { "index", all.size() }, { "name", each.name }, { "problem", each.problem } };
        record["devices"] = json::array();
        for (const opencl::device& device : each.devices) {
            try {
                record["devices"].push_back(describe(device));
            } catch (const device_error& error) {
                record["problem"] = error.what();
            }
        }
        all.push_back(record);
    }
    return all;
}

void line(const char* label, const json& value)
{
    std::cout << label << ": "
              << (value.is_string()    ? value.get<std::string>()
                  : value.is_boolean() ? (value.get<bool>() ? "Yes" : "No")
                                       : value.dump())
              << '\n';
}

std::string memory(const json& size)
{
    const auto bytes = size.get<uint64_t>();
    return std::to_string(bytes / 1024) + "K (" + std::to_string(bytes / sizeof(float)) +
           " floats)";
}

void print_device(const json& platform, const json& device)
{
    const json& type = device["type"];
    line("Platform Id", platform["index"]);
    line("Device Id", device["index"]);
    line("Platform Name", platform["name"]);
    line("Device Name", device["name"]);
    line("Device Type", type == "gpu" ? "GPU" : type == "cpu" ? "CPU" : "Accelerator");
    line("Clock Frequency", device["clock_mhz"].dump() + " MHz");
    line("Compute Units", device["compute_units"]);
    line("Max Workgroup Size", device["max_workgroup_size"]);
    line("Constant Memory", memory(device["constant_memory_bytes"]));
    line("Local Memory", memory(device["local_memory_bytes"]));
    line("Double Precision Math Support", device["doubles"]);
    line("Double Precision Fused Multiply/Add [FMA] Support", device["double_fma"]);
    line("Single Precision Fused Multiply/Add [FMA] Support", device["single_fma"]);
    line("Driver Version", device["driver_version"]);
    line("Selector", device["selector"]);
    line("Transfer Strategy", device["transfer"]);
    for (const json& fault : device["known_faults"]) {
        line("Known Driver Fault", fault);
    }
    std::cout << '\n';
}

void print_platform(const json& platform)
{
    for (const json& device : platform["devices"]) {
        print_device(platform, device);
    }
    const auto problem = platform["problem"].get<std::string>();
    if (platform["devices"].empty() || !problem.empty()) {
        line("Platform Id", platform["index"]);
        line("Platform Name", platform["name"]);
        line("Problem", problem.empty() ? "it has no devices" : problem);
        std::cout << '\n';
    }
}

} // namespace

int main(int argc, char** argv)
{
    try {
        po::options_description known(
            "Usage: clview [options]\nLists OpenCL platforms and devices");
        known.add_options()("help,h", "show this text")("json", "print JSON");
        const po::positional_options_description none;
        po::variables_map given;
        po::store(po::command_line_parser(argc, argv).options(known).positional(none).run(), given);
        if (given.count("help") > 0) {
            std::cout << known;
            return 0;
        }
        const json platforms = survey();
        if (given.count("json") > 0) {
            std::cout << json{ { "platforms", platforms } }.dump(2, ' ', false,
                                                                 json::error_handler_t::replace)
                      << '\n';
        } else {
            std::for_each(platforms.begin(), platforms.end(), print_platform);
        }
        // With no device at all, this throws an error that says which driver to install.
        const std::string advice = opencl::missing_driver_advice(opencl::select_device(""));
        if (!advice.empty()) {
            std::cerr << "clview: " << advice << '\n';
        }
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "clview: " << error.what() << '\n';
        return 1;
    }
}

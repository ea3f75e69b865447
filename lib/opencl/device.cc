// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/device.h"

#include "opencl/fork.h"
#include "opencl/status.h"

#include <algorithm>
#include <regex>

namespace gr::cldsp::opencl {

namespace {

constexpr cl_device_info sub_group_sizes = 0x4108; // CL_DEVICE_SUB_GROUP_SIZES_INTEL
constexpr cl_int no_platform = -1001;              // CL_PLATFORM_NOT_FOUND_KHR

//! Drivers pad names with spaces, and old headers keep the terminating zero.
std::string trimmed(const std::string& text)
{
    const std::string padding(" \0", 2);
    const size_t first = text.find_first_not_of(padding);
    return first == std::string::npos
               ? ""
               : text.substr(first, text.find_last_not_of(padding) - first + 1);
}

template <class T>
T query(const cl::Device& handle, cl_device_info what, const std::string& platform_name)
{
    T value{};
    check(handle.getInfo(what, &value), "clGetDeviceInfo", platform_name);
    return value;
}

device_type classify(cl_device_type bits)
{
    // Simulators claim every type; they run on the CPU and must not win over a real GPU.
    if ((bits & CL_DEVICE_TYPE_CPU) != 0) {
        return device_type::cpu;
    }
    return (bits & CL_DEVICE_TYPE_GPU) != 0 ? device_type::gpu : device_type::accelerator;
}

device describe(const cl::Device& handle, const std::string& owner)
{
    device found;
    found.id = handle();
    found.platform_name = owner;
    found.name = trimmed(query<std::string>(handle, CL_DEVICE_NAME, owner));
    found.driver_version = trimmed(query<std::string>(handle, CL_DRIVER_VERSION, owner));
    found.opencl_version = trimmed(query<std::string>(handle, CL_DEVICE_VERSION, owner));
    found.type = classify(query<cl_device_type>(handle, CL_DEVICE_TYPE, owner));
    found.vendor_id = query<cl_uint>(handle, CL_DEVICE_VENDOR_ID, owner);
    found.compute_units = query<cl_uint>(handle, CL_DEVICE_MAX_COMPUTE_UNITS, owner);
    found.unified_memory = query<cl_bool>(handle, CL_DEVICE_HOST_UNIFIED_MEMORY, owner) != 0;
    found.unified_memory |= found.vendor_id == amd_vendor_id && names_an_apu(found.name);
    found.has_fma =
        (query<cl_device_fp_config>(handle, CL_DEVICE_SINGLE_FP_CONFIG, owner) & CL_FP_FMA) != 0;
    found.global_memory = query<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_SIZE, owner);
    found.max_allocation = query<cl_ulong>(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, owner);
    found.local_memory = query<cl_ulong>(handle, CL_DEVICE_LOCAL_MEM_SIZE, owner);
    found.max_group =
        std::min(query<size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE, owner),
                 query<std::vector<size_t>>(handle, CL_DEVICE_MAX_WORK_ITEM_SIZES, owner).at(0));
    if (found.few_registers() &&
        query<std::string>(handle, CL_DEVICE_EXTENSIONS, owner)
                .find("cl_intel_required_subgroup_size") != std::string::npos) {
        const auto widths = query<std::vector<size_t>>(handle, sub_group_sizes, owner);
        found.least_sub_group =
            widths.empty() ? 0 : *std::min_element(widths.begin(), widths.end());
    }
    found.max_parameter_bytes = query<size_t>(handle, CL_DEVICE_MAX_PARAMETER_SIZE, owner);
    found.base_alignment =
        std::max<size_t>(query<cl_uint>(handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN, owner) / 8, 128);
    found.address_bits = query<cl_uint>(handle, CL_DEVICE_ADDRESS_BITS, owner);
    found.constant_memory = query<cl_ulong>(handle, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, owner);
    found.max_constant_arguments = query<cl_uint>(handle, CL_DEVICE_MAX_CONSTANT_ARGS, owner);
    return found;
}

platform describe(const cl::Platform& handle, size_t index)
{
    platform found;
    found.id = handle();
    found.name = "platform " + std::to_string(index);
    try {
        std::string name;
        check(handle.getInfo(CL_PLATFORM_NAME, &name), "clGetPlatformInfo", found.name);
        found.name = trimmed(name);

        std::vector<cl::Device> handles;
        const cl_int status = handle.getDevices(CL_DEVICE_TYPE_ALL, &handles);
        if (status != CL_DEVICE_NOT_FOUND) {
            check(status, "clGetDeviceIDs", found.name);
        }
        for (const cl::Device& each : handles) {
            device described = describe(each, found.name);
            described.platform_index = index;
            described.index = found.devices.size();
            found.devices.push_back(described);
        }
    } catch (const device_error& error) {
        // One broken driver must not hide the others.
        found.problem = error.what();
    }
    return found;
}

std::vector<platform> discover()
{
    note_drivers_started();
    std::vector<cl::Platform> handles;
    const cl_int status = cl::Platform::get(&handles);
    if (status == no_platform) {
        return {};
    }
    if (status != CL_SUCCESS) {
        return { { nullptr,
                   "the OpenCL loader",
                   {},
                   "clGetPlatformIDs failed with " + status_name(status) } };
    }
    std::vector<platform> found;
    found.reserve(handles.size());
    for (const cl::Platform& handle : handles) {
        found.push_back(describe(handle, found.size()));
    }
    return found;
}

} // namespace

std::string to_string(device_type type)
{
    if (type == device_type::gpu) {
        return "gpu";
    }
    return type == device_type::cpu ? "cpu" : "accelerator";
}

// radeonsi, and ROCm before 6.1, do not say that these share the host's memory.
bool names_an_apu(const std::string& name)
{
    static const std::regex chips(
        R"(\b(kaveri|kabini|mullins|carrizo|stoney|raven2?|renoir|vangogh|yellow_carp|rembrandt|)"
        R"(raphael_mendocino|phoenix2?|strix\w*|krackan\w*|)"
        R"(gfx(70[035]|801|810|90[29c]|1013|103[3567]|1103(_r\d)?|115\d))\b)",
        std::regex::icase);
    return std::regex_search(name, chips);
}

std::string device::selector() const
{
    return std::to_string(platform_index) + ":" + std::to_string(index);
}

bool device::too_old() const
{
    return opencl_version.rfind("OpenCL 1.0", 0) == 0 || opencl_version.rfind("OpenCL 1.1", 0) == 0;
}

bool device::nvidia_driver() const { return platform_name.rfind("NVIDIA", 0) == 0; }

bool device::pocl_driver() const { return platform_name == "Portable Computing Language"; }

bool device::runs_on_pocl() const
{
    static const std::regex word(R"(\bpocl\b)", std::regex::icase);
    return pocl_driver() || std::regex_search(opencl_version, word);
}

bool device::rusticl_driver() const { return platform_name == "rusticl"; }

bool device::intel_driver() const
{
    // PoCL on an Intel processor has Intel's vendor id too, but none of its driver.
    return platform_name.find("Intel") != std::string::npos ||
           (vendor_id == intel_vendor_id && type == device_type::gpu);
}

const std::vector<platform>& platforms()
{
    // Some drivers fail when two threads enumerate at once. Never destroyed, because blocks may
    // still be running while the process exits.
    static const auto* const all = new std::vector<platform>(discover());
    return *all;
}

} // namespace gr::cldsp::opencl

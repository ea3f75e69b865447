// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/missing_driver.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

namespace gr::cldsp::opencl {

namespace {

constexpr unsigned display_class = 3;

unsigned number_in(const std::filesystem::path& file)
{
    unsigned value = 0;
    std::ifstream(file) >> std::hex >> value;
    return value;
}

std::set<unsigned> display_vendors()
{
    const char* const given = std::getenv("CLDSP_SYSFS");
    const std::filesystem::path root = given != nullptr ? given : "/sys";
    std::set<unsigned> vendors;
    std::error_code no_bus;
    for (const auto& each : std::filesystem::directory_iterator(root / "bus/pci/devices", no_bus)) {
        if (number_in(each.path() / "class") >> 16 == display_class) {
            vendors.insert(number_in(each.path() / "vendor"));
        }
    }
    return vendors;
}

} // namespace

std::string missing_driver_advice(const device& best)
{
    if (best.type != device_type::cpu && !best.emulated_gpu()) {
        return "";
    }
    // Others, such as a server's or a virtual machine's display, have no OpenCL.
    const std::map<unsigned, std::string> needs{
        { amd_vendor_id, " Its AMD GPU needs mesa-opencl-icd with RUSTICL_ENABLE=radeonsi in the "
                         "environment, or rocm-opencl-icd." },
        { intel_vendor_id, " Its Intel GPU needs intel-opencl-icd, or mesa-opencl-icd with "
                           "RUSTICL_ENABLE=iris in the environment." },
        { nvidia_vendor_id, " Its NVIDIA GPU needs NVIDIA's own driver, with nvidia-opencl-icd." },
    };
    std::string cures;
    for (const unsigned vendor : display_vendors()) {
        cures += needs.count(vendor) > 0 ? needs.at(vendor) : "";
    }
    return cures.empty() ? ""
                         : "Blocks run on the CPU, as OpenCL shows no usable GPU on this machine." +
                               cures + " CLDSP_DEVICE=cpu silences this.";
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::cldsp {

//! What a user needs to know to choose an OpenCL device.
struct device_info {
    std::string selector; //!< "P:D", as the `device` argument of any block takes it
    std::string name;
    std::string platform;
    std::string type; //!< "gpu", "cpu" or "accelerator"
    std::string driver_version;
    std::string transfer; //!< The default strategy: "staged", "mapped" or "direct"
    unsigned compute_units = 0;
    uint64_t memory_bytes = 0;
};

//! Every usable OpenCL device, in the loader's order. Empty if there is no driver.
CLDSP_API std::vector<device_info> devices();

} // namespace gr::cldsp

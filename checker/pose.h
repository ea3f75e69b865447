// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <CL/cl.h>

#include <string>

namespace gr::cldsp::checker {

/// The GPU that every device claims to be.
struct pose {
    const char* key;
    const char* platform;
    const char* vendor;
    const char* device;
    const char* driver;
    cl_uint vendor_id;
    cl_bool unified_memory;
    cl_ulong gibibytes = 0; ///< Of memory. With 0, the real device's.

    /// Null if there is no such pose.
    static const pose* find(const std::string& key);

    /// The bytes that answer a query; empty where the real driver should answer.
    std::string platform_info(cl_platform_info name) const;
    std::string device_info(cl_device_info name) const;
};

} // namespace gr::cldsp::checker

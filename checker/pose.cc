// SPDX-License-Identifier: GPL-3.0-or-later
#include "pose.h"

#include <array>
#include <cstring>

namespace gr::cldsp::checker {

namespace {

constexpr std::array<pose, 4> poses = { {
    { "amd", "rusticl", "AMD", "AMD Radeon Graphics (radeonsi, renoir, posed)", "25.0.7", 0x1002,
      CL_FALSE },
    { "intel", "Intel(R) OpenCL HD Graphics", "Intel(R) Corporation",
      "Intel(R) HD Graphics 530 (posed)", "20.44.18297", 0x8086, CL_TRUE },
    { "intel-discrete", "Intel(R) OpenCL Graphics", "Intel(R) Corporation",
      "Intel(R) Arc(TM) A770 Graphics (posed)", "22.43.24595", 0x8086, CL_FALSE, 16 },
    { "nvidia", "NVIDIA CUDA", "NVIDIA Corporation", "NVIDIA GeForce RTX 3060 (posed)", "580.00",
      0x10de, CL_FALSE },
} };

std::string text(const char* value) { return { value, std::strlen(value) + 1 }; }

template <typename T>
std::string bytes(T value)
{
    std::string result(sizeof value, '\0');
    std::memcpy(result.data(), &value, sizeof value);
    return result;
}

} // namespace

const pose* pose::find(const std::string& key)
{
    for (const pose& candidate : poses) {
        if (key == candidate.key) {
            return &candidate;
        }
    }
    return nullptr;
}

std::string pose::platform_info(cl_platform_info name) const
{
    switch (name) {
    case CL_PLATFORM_NAME:
        return text(platform);
    case CL_PLATFORM_VENDOR:
        return text(vendor);
    default:
        return {};
    }
}

std::string pose::device_info(cl_device_info name) const
{
    switch (name) {
    case CL_DEVICE_NAME:
        return text(device);
    case CL_DEVICE_VENDOR:
        return text(vendor);
    case CL_DRIVER_VERSION:
        return text(driver);
    case CL_DEVICE_VENDOR_ID:
        return bytes(vendor_id);
    case CL_DEVICE_TYPE:
        return bytes<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return bytes(unified_memory);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return gibibytes > 0 ? bytes(gibibytes << 30) : "";
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return bytes<cl_ulong>(64 << 10);
    default:
        return {};
    }
}

} // namespace gr::cldsp::checker

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/api.h"

#include <cstdint>
#include <string>
#include <vector>

namespace gr::cldsp::opencl {

enum class device_type { gpu, accelerator, cpu };

//! "gpu", "accelerator" or "cpu".
std::string to_string(device_type type);

constexpr cl_uint amd_vendor_id = 0x1002;
constexpr cl_uint intel_vendor_id = 0x8086;
constexpr cl_uint nvidia_vendor_id = 0x10de;

//! Whether a device's name, from Mesa or ROCm, is that of a GPU within one of AMD's processors.
bool names_an_apu(const std::string& name);

//! A device and the facts about it that the module acts on.
struct device {
    cl_device_id id = nullptr; // Root devices live as long as the process.
    size_t platform_index = 0;
    size_t index = 0;
    std::string name;
    std::string platform_name;
    std::string driver_version;
    std::string opencl_version; //!< "OpenCL 3.0", and then whatever the driver adds
    device_type type = device_type::cpu;
    cl_uint vendor_id = 0;
    cl_uint compute_units = 0;
    bool unified_memory = false;
    bool has_fma = true; //!< If not, the driver may emulate fma() in software
    uint64_t global_memory = 0;
    uint64_t max_allocation = 0;
    uint64_t local_memory = 0;
    size_t max_group = 0;
    size_t least_sub_group = 0; //!< On a GPU that lets a kernel choose the width, the narrowest
    size_t max_parameter_bytes = 0;
    size_t base_alignment = 0; //!< Of a slice of a buffer, in bytes
    cl_uint address_bits = 0;
    uint64_t constant_memory = 0;
    cl_uint max_constant_arguments = 0;

    std::string selector() const;
    bool discrete() const { return type != device_type::cpu && !unified_memory; }

    //! Intel's GPUs have 128 words for a work-item at most, where others have 255.
    bool few_registers() const { return type == device_type::gpu && vendor_id == intel_vendor_id; }

    //! Mesa's llvmpipe: a CPU that acts as a GPU, and takes minutes to compile wide vectors.
    bool emulated_gpu() const { return name.find("llvmpipe") != std::string::npos; }

    //! Below OpenCL 1.2, as Mesa's Clover is on AMD cards. No kernel of ours builds there.
    bool too_old() const;

    bool nvidia_driver() const;
    bool intel_driver() const;
    bool pocl_driver() const;
    bool rusticl_driver() const;

    //! PoCL runs the kernels, even if a layer gives it another driver's names.
    bool runs_on_pocl() const;
};

struct platform {
    cl_platform_id id = nullptr;
    std::string name;
    std::vector<device> devices;
    std::string problem; //!< Why devices may be missing; empty if the platform answered in full
};

//! All platforms in the loader's order, empty ones too. The drivers are asked once a process.
const std::vector<platform>& platforms();

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <string>
#include <vector>

// What a program says of its kernels. It must have been built with `reflection_option`.

namespace gr::cldsp::opencl {

inline constexpr const char* reflection_option = "-cl-kernel-arg-info";

struct parameter {
    enum space_type { value, global, constant, local };

    std::string name;
    std::string type; //!< As declared; for a pointer, the type pointed to
    space_type space;
    bool read_only; //!< Whether it points to const
};

std::vector<std::string> kernel_names(const queue& owner, const cl::Program& program);

std::vector<parameter> parameters_of(const queue& owner, const kernel& target);

//! The kernel's reqd_work_group_size, or zeros.
std::array<size_t, 3> required_group(const queue& owner, const kernel& target);

} // namespace gr::cldsp::opencl

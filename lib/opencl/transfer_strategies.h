// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/transfer.h"

namespace gr::cldsp::opencl {

//! Copies through pinned memory of its own. For discrete GPUs.
std::unique_ptr<transfer> make_staged_transfer(const queue& owner);

//! Maps the device buffers and copies into them. For devices that share the host's memory.
std::unique_ptr<transfer> make_mapped_transfer(const queue& owner);

//! Page-locks the rings and lets the device copy straight from them. For NVIDIA's driver.
std::unique_ptr<transfer> make_direct_transfer(const queue& owner);

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <array>

namespace gr::cldsp::opencl {

/*!
 * PoCL compiles a kernel for its group size at the first launch, under a lock that all launches of
 * the process need. This has a second process put that code in PoCL's cache on disk, and waits for
 * it. If it fails, the first launch compiles as usual.
 */
void precompile(const device& target, const std::string& source, const std::string& options,
                const std::array<size_t, 3>& group);

} // namespace gr::cldsp::opencl

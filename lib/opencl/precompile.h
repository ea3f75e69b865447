// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <array>
#include <atomic>

namespace gr::cldsp::opencl {

/*!
 * While PoCL or NVIDIA's driver compiles, no launch of the process goes ahead. This has a second
 * process fill the driver's cache on disk, and waits for it. If it fails, only the pause is back.
 *
 * PoCL compiles again at the first launch with each size of `group`, which may be zeros for none.
 */
void precompile(const device& target, const std::string& source, const std::string& options,
                const std::array<size_t, 3>& group);

struct compiling_abandoned {
};

//! Once `flag` is set, precompile() on this thread ends its process and throws compiling_abandoned.
void abandon_compiling_when(const std::atomic<bool>& flag);

} // namespace gr::cldsp::opencl

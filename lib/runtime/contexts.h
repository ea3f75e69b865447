// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/context.h"

#include <memory>
#include <string>

namespace gr::cldsp {

//! The context for a new block with this `device` argument: its own, unless the user shares one.
std::shared_ptr<opencl::context> context_for(const std::string& device);

} // namespace gr::cldsp

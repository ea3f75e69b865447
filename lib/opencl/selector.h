// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <string>
#include <vector>

namespace gr::cldsp::opencl {

/*!
 * The best device that `selector` matches: "" (any), a type, "P:D", or part of a device's or
 * platform's name in any letter case. Throws a device_error that lists the choices and the cure.
 */
const device& select_device(const std::string& selector,
                            const std::vector<platform>& among = platforms());

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <string>

namespace gr::cldsp::opencl {

/*!
 * If `best` is a CPU although the machine has a GPU, a text that says what that GPU needs.
 * Otherwise "". GPUs are looked for on the PCI bus, under CLDSP_SYSFS or /sys.
 */
std::string missing_driver_advice(const device& best);

} // namespace gr::cldsp::opencl

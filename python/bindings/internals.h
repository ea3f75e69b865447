// SPDX-License-Identifier: GPL-3.0-or-later
// The submodules that only our own Python code uses.
#pragma once

#include "binding.h"

namespace gr::cldsp::bindings {

void bind_chains(py::module& package);
void bind_detection(py::module& package);

} // namespace gr::cldsp::bindings

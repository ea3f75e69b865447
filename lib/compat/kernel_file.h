// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::cldsp::compat {

//! As ops::kernel_file(), for the files of lib/compat/kernels.
std::string kernel_file(const std::string& name);

} // namespace gr::cldsp::compat

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::cldsp::opencl {

//! `text` in lower case and without surrounding blanks, whatever the locale.
std::string normalised(const std::string& text);

} // namespace gr::cldsp::opencl

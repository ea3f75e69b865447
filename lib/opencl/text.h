// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace gr::cldsp::opencl {

//! `text` in lower case and without surrounding blanks, whatever the locale.
std::string normalised(const std::string& text);

//! From UTF-8, Latin-1, or UTF-16 with its mark. Python reads messages as UTF-8.
std::string as_utf8(std::string_view text);

} // namespace gr::cldsp::opencl

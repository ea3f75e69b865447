// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace gr::cldsp::report {

using json = nlohmann::ordered_json;

//! The versions of the software, the processor and the memory. Nothing in it identifies the user.
json describe_system();

//! A driver's or a program's message without paths, the user's name or the machine's.
std::string anonymous(std::string message);

} // namespace gr::cldsp::report

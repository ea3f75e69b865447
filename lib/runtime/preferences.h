// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::cldsp {

/*!
 * The variable CLDSP_<KEY> if it is set and not empty, else `key` in the [cldsp] section of GNU
 * Radio's preferences, else "".
 */
std::string setting(const std::string& key);

//! A setting that is on or off. Throws std::invalid_argument if it is neither.
bool switch_setting(const std::string& key);

//! A setting that is a whole number, or else `usual`. Throws std::invalid_argument for other text.
unsigned count_setting(const std::string& key, unsigned usual);

} // namespace gr::cldsp

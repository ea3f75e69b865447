// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gr::cldsp::files {

//! For each key, its number or boolean, or those of its tuple. Other values have none.
using pmt_numbers = std::map<std::string, std::vector<double>>;

/*!
 * Reads a serialised PMT dictionary, up to the first entry that is cut short or malformed.
 *
 * pmt::deserialize() is not for files that may be damaged: it allocates whatever a length says, and
 * recurses without a limit.
 */
pmt_numbers read_pmt_dictionary(std::string_view bytes);

} // namespace gr::cldsp::files

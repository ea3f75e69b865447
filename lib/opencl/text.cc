// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/text.h"

namespace gr::cldsp::opencl {

std::string normalised(const std::string& text)
{
    const char* const blanks = " \t\r\n";
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string::npos) {
        return "";
    }
    std::string result = text.substr(first, text.find_last_not_of(blanks) - first + 1);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/text.h"

#include <uniconv.h>

#include <memory>
#include <system_error>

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

std::string as_utf8(std::string_view text)
{
    const bool wide = text.substr(0, 2) == "\xFF\xFE" || text.substr(0, 2) == "\xFE\xFF";
    size_t length = 0;
    const std::unique_ptr<uint8_t, void (*)(void*)> bytes(
        u8_conv_from_encoding(wide ? "UTF-16" : "autodetect_utf8",
                              wide ? iconveh_question_mark : iconveh_error, text.data(),
                              text.size(), nullptr, nullptr, &length),
        std::free);
    if (!bytes) {
        throw std::system_error(errno, std::generic_category(), "cannot decode the text");
    }
    return { bytes.get(), bytes.get() + length };
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/user_source.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <regex>
#include <stdexcept>
#include <string_view>

namespace gr::cldsp::ops {

namespace {

constexpr size_t largest_source = size_t{ 1 } << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

//! The length of the valid UTF-8 character at the start of `text`, or 0.
size_t character_length(std::string_view text)
{
    const auto byte = [&](size_t i) { return i < text.size() ? uint8_t(text[i]) : 0; };
    const int first = byte(0);
    if (first < 0x80) {
        return 1;
    }
    const size_t length = first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    const int least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    const int most = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    bool valid = first <= 0xF4 && byte(1) >= least && byte(1) <= most;
    for (size_t i = 2; i < length; ++i) {
        valid = valid && (byte(i) & 0xC0) == 0x80;
    }
    return valid ? length : 0;
}

//! Takes stray bytes as Latin-1. Build logs quote the source, and Python reads them as UTF-8.
std::string as_utf8(std::string_view text)
{
    std::string result;
    while (!text.empty()) {
        const size_t length = character_length(text);
        if (length > 0) {
            result += text.substr(0, length);
        } else {
            result += { char(0xC0 | uint8_t(text[0]) >> 6), char(0x80 | (text[0] & 0x3F)) };
        }
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

} // namespace

user_source user_source::from_text(const std::string& text, const std::string& origin)
{
    if (text.size() > largest_source) {
        throw std::invalid_argument(origin + " is larger than the limit of 1 MiB");
    }
    if (text.find('\0') != std::string::npos) {
        throw std::invalid_argument(origin + " holds zero bytes, so it is binary or UTF-16. "
                                             "Save it as UTF-8 text.");
    }
    std::string_view code = text;
    if (code.substr(0, byte_order_mark.size()) == byte_order_mark) {
        code.remove_prefix(byte_order_mark.size());
    }
    return { as_utf8(code) + "\n", origin };
}

user_source user_source::from_file(const std::string& path)
{
    const std::string origin = as_utf8(path);
    const auto refuse = [&](const std::string& why) {
        throw std::invalid_argument("cannot read the kernel file '" + origin + "': " + why);
    };
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        refuse(error ? error.message() : "it is not an ordinary file");
    }
    std::ifstream file(path, std::ios::binary);
    std::string text(largest_source + 1, '\0');
    file.read(text.data(), std::streamsize(text.size()));
    if (!file && !file.eof()) {
        refuse(std::generic_category().message(errno));
    }
    text.resize(file.gcount());
    return from_text(text, origin);
}

std::string user_source::named_in(const std::string& log) const
{
    // Not by #line, which some compilers ignore, and then they count it as a line too.
    static const std::regex drivers_name(R"(([^\s:]{1,255}\.cl|<kernel>)(?=:\d))");
    std::string result;
    auto rest = log.begin();
    for (std::smatch found; std::regex_search(rest, log.end(), found, drivers_name);) {
        result += found.prefix().str() + origin;
        rest = found.suffix().first;
    }
    return result.append(rest, log.end());
}

user_source user_source::from_either(const std::string& source)
{
    std::error_code ignored;
    const bool code = source.find_first_of("{\n") != std::string::npos &&
                      !std::filesystem::exists(source, ignored);
    return code ? from_text(source) : from_file(source);
}

} // namespace gr::cldsp::ops

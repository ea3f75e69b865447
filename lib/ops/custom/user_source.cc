// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/custom/user_source.h"

#include "opencl/text.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <regex>
#include <stdexcept>
#include <string_view>

namespace gr::cldsp::ops {

namespace {

constexpr size_t largest_source = size_t{ 1 } << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

//! Drivers cache programs by their text, and would miss a change in a file that the text includes.
std::string cache_breaker(std::string_view code)
{
    static const std::regex directive(R"(#[ \t]{0,100}include\b)");
    if (!std::regex_search(code.begin(), code.end(), directive)) {
        return "";
    }
    std::random_device random;
    return "\ntypedef int cldsp_build_" + std::to_string(random()) + std::to_string(random()) +
           ";\n";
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
    return { opencl::as_utf8(code) + "\n" + cache_breaker(code), origin };
}

user_source user_source::from_file(const std::string& path)
{
    const std::string origin = opencl::as_utf8(path);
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
    // Intel's begin the line with a number in place of a name.
    static const std::regex drivers_name(
        R"((?:[^\s:]{1,255}\.cl|<kernel>)(?=:\d)|(\n)\d{1,20}(?=:\d+:\d+: ))");
    std::string result;
    auto rest = log.begin();
    for (std::smatch found; std::regex_search(rest, log.end(), found, drivers_name);) {
        result += found.prefix().str() + found.str(1) + origin;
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

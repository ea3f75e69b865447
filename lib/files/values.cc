// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/values.h"

#include "opencl/text.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <regex>
#include <sstream>

namespace gr::cldsp::files {

std::optional<instant> instant::of(const std::array<int, 6>& parts, double fraction)
{
    const auto [year, month, day, hour, minute, second] = parts;
    std::tm fields{ 0, minute, hour, day, month - 1, year - 1900 };
    const int64_t whole = timegm(&fields); // It carries whatever is out of range.
    if (year < 1970 || year > 9999 || fields.tm_mon != month - 1 || fields.tm_mday != day ||
        fields.tm_hour != hour || second > 60) {
        return {};
    }
    return instant{ whole + second, 0 }.after(fraction);
}

std::optional<instant> instant::of(const std::string& text)
{
    static const std::regex form(R"((\d{4})-?(\d\d)-?(\d\d)[-t ](\d\d):?(\d\d):?(\d\d)(\.\d+)?)"
                                 R"((?:([-+]\d\d):?(\d\d))?z?)");
    const std::string lower = opencl::normalised(text.substr(0, 100));
    std::smatch found;
    if (!std::regex_match(lower, found, form)) {
        return {};
    }
    const auto part = [&](size_t index) {
        return found[index].matched ? std::stoi(found[index]) : 0;
    };
    const int ahead = 3600 * part(8) + (found.str(8)[0] == '-' ? -60 : 60) * part(9);
    const auto time = of({ part(1), part(2), part(3), part(4), part(5), part(6) },
                         plain_number("0" + found.str(7)).value_or(0));
    return time ? std::optional(time->after(-ahead)) : std::nullopt;
}

instant instant::after(double seconds) const
{
    // A damaged header may hold any number, and the sum must still fit an integer.
    constexpr double farthest = 1e15;
    seconds = std::fmin(std::fmax(seconds, -farthest), farthest);
    const double carried = std::floor(fraction + seconds);
    return { int64_t(std::clamp(double(whole) + carried, -farthest, farthest)),
             fraction + (seconds - carried) };
}

double instant::since(const instant& earlier) const
{
    return double(whole - earlier.whole) + (fraction - earlier.fraction);
}

uint64_t integer_at(std::string_view bytes, size_t at, size_t count, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count && at + count <= bytes.size(); ++i) {
        value = value << 8 | uint8_t(bytes[at + (big_endian ? i : count - 1 - i)]);
    }
    return value;
}

std::optional<double> plain_number(const std::string& digits)
{
    std::istringstream text(opencl::normalised(digits));
    text.imbue(std::locale::classic());
    double value = 0;
    return text >> value && text.eof() ? std::optional(value) : std::nullopt;
}

} // namespace gr::cldsp::files

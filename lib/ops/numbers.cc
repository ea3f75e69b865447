// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/numbers.h"

#include <cmath>
#include <sstream>
#include <stdexcept>

namespace gr::cldsp::ops {

namespace {

template <class T>
std::string text_of(T value)
{
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << value;
    return text.str();
}

template <class T>
[[noreturn]] void refuse(const std::string& name, T value, const std::string& rule)
{
    throw std::invalid_argument(name + " is " + text_of(value) + ", but must be " + rule);
}

} // namespace

size_t in_range(const std::string& name, int64_t value, int64_t least, int64_t most)
{
    if (value < least || value > most) {
        refuse(name, value, "from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return static_cast<size_t>(value);
}

size_t count_in_range(const std::string& name, size_t count, size_t least, size_t most)
{
    if (count < least || count > most) {
        refuse(name, count, "from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return count;
}

double finite(const std::string& name, double value)
{
    if (!std::isfinite(value)) {
        refuse(name, value, "a finite number");
    }
    return value;
}

double positive(const std::string& name, double value)
{
    if (finite(name, value) <= 0) {
        refuse(name, value, "above 0");
    }
    return value;
}

double between(const std::string& name, double value, double least, double most)
{
    if (finite(name, value) < least || value > most) {
        refuse(name, value, "from " + text_of(least) + " to " + text_of(most));
    }
    return value;
}

uint64_t phase_of_turns(long double turns)
{
    // Centred on zero, so that small negative phases keep their precision.
    const long double fraction = turns - std::round(turns);
    const auto size = static_cast<uint64_t>(std::round(std::ldexp(std::fabs(fraction), 64)));
    return fraction < 0 ? -size : size;
}

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/preferences.h"

#include "opencl/text.h"

#include <gnuradio/prefs.h>

#include <charconv>
#include <cstdlib>
#include <stdexcept>

namespace gr::cldsp {

namespace {

std::string variable_for(const std::string& key)
{
    std::string name = "CLDSP_";
    for (const char letter : key) {
        name += letter == '_' ? letter : static_cast<char>(letter - 'a' + 'A');
    }
    return name;
}

//! GNU Radio hands a preference over with the quotes that were round it.
std::string unquoted(const std::string& text)
{
    const bool quoted =
        text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    return quoted ? text.substr(1, text.size() - 2) : text;
}

[[noreturn]] void refuse_setting(const std::string& key, const std::string& value, const char* rule)
{
    throw std::invalid_argument(variable_for(key) + " (or " + key +
                                " in the [cldsp] preferences) is \"" + value + "\", but must be " +
                                rule);
}

} // namespace

std::string setting(const std::string& key)
{
    const char* const value = std::getenv(variable_for(key).c_str());
    if (value != nullptr && *value != '\0') {
        return value;
    }
    return unquoted(gr::prefs::singleton()->get_string("cldsp", key, ""));
}

bool switch_setting(const std::string& key)
{
    const std::string value = opencl::normalised(setting(key));
    if (value == "1" || value == "true" || value == "on" || value == "yes") {
        return true;
    }
    if (value.empty() || value == "0" || value == "false" || value == "off" || value == "no") {
        return false;
    }
    refuse_setting(key, value, "1 or 0");
}

unsigned count_setting(const std::string& key, unsigned usual)
{
    const std::string value = opencl::normalised(setting(key));
    const char* const end = value.data() + value.size();
    const auto read = std::from_chars(value.data(), end, usual);
    if (!value.empty() && (read.ec != std::errc() || read.ptr != end)) {
        refuse_setting(key, value, "a whole number");
    }
    return usual;
}

} // namespace gr::cldsp

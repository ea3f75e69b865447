// SPDX-License-Identifier: GPL-3.0-or-later
#include "faults.h"

#include <charconv>
#include <map>
#include <sstream>

namespace gr::cldsp::checker {

bool faults::arm(const std::string& specification)
{
    const std::map<std::string, fault> kinds = {
        { "error", fault::error }, { "lost", fault::lost },     { "null", fault::null },
        { "alloc", fault::alloc }, { "memory", fault::memory }, { "corrupt", fault::corrupt }
    };
    faults armed;
    if (!specification.empty()) {
        std::istringstream fields(specification);
        std::string kind;
        std::string number;
        std::getline(fields, kind, ':');
        std::getline(fields, number, ':');
        std::getline(fields, armed.d_function);
        const char* end = number.data() + number.size();
        const bool numeric = std::from_chars(number.data(), end, armed.d_countdown).ptr == end;
        if (kinds.count(kind) == 0 || !numeric || armed.d_countdown == 0) {
            return false;
        }
        armed.d_kind = kinds.at(kind);
    }
    *this = armed;
    return true;
}

bool faults::exhausts(uint64_t bytes, const char* call)
{
    if (d_kind != fault::memory || bytes <= d_countdown << 20) {
        return false;
    }
    d_struck = call;
    return true;
}

bool faults::strikes(fault kind, const char* call)
{
    if (kind != d_kind) {
        return false;
    }
    if (d_countdown == 0) {
        return kind == fault::lost;
    }
    if ((!d_function.empty() && d_function != call) || --d_countdown > 0) {
        return false;
    }
    d_struck = call;
    return true;
}

} // namespace gr::cldsp::checker

// SPDX-License-Identifier: GPL-3.0-or-later
#include "findings.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace gr::cldsp::checker {

namespace {

constexpr std::array<const char*, rule_count> rule_names = {
    "wrapper-reuse", "fragment-overlap", "foreign-pointer", "use-host-ptr", "map-table-race",
    "mapped-buffer", "out-of-bounds",    "in-flight",       "two-queues",   "leak",
};

// A streaming program repeats its mistake on every call. Past this many, only the first finding
// of each rule is spelled out.
constexpr size_t max_spelled_out = 20;

} // namespace

bool findings::set_ignored(const std::string& names)
{
    std::bitset<rule_count> ignored;
    std::istringstream list(names);
    for (std::string name; std::getline(list, name, ',');) {
        const auto* known = std::find(rule_names.begin(), rule_names.end(), name);
        if (known != rule_names.end()) {
            ignored.set(known - rule_names.begin());
        } else if (name == "neo") {
            for (size_t i = 0; i <= static_cast<size_t>(rule::map_table_race); i++) {
                ignored.set(i);
            }
        } else {
            return false;
        }
    }
    d_ignored = ignored;
    return true;
}

bool findings::set_action(const std::string& action)
{
    if (action.empty() || action == "log") {
        d_action = action::log;
    } else if (action == "fail") {
        d_action = action::fail;
    } else if (action == "abort") {
        d_action = action::abort;
    } else {
        return false;
    }
    return true;
}

void findings::report(rule which, const std::string& text)
{
    if (!wanted(which)) {
        return;
    }
    const auto index = static_cast<size_t>(which);
    if (++d_count > max_spelled_out && d_seen[index]) {
        return;
    }
    d_seen.set(index);

    const std::string line = std::string(rule_names.at(index)) + ": " + text + "\n";
    d_text += line;
    std::fprintf(stderr, "cldsp-checker: %s", line.c_str());
    if (d_action == action::abort) {
        std::abort();
    }
}

std::string findings::take()
{
    d_count = 0;
    d_seen.reset();
    return std::exchange(d_text, {});
}

} // namespace gr::cldsp::checker

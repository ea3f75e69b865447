// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <bitset>
#include <string>

namespace gr::cldsp::checker {

enum class rule {
    wrapper_reuse,
    fragment_overlap,
    foreign_pointer,
    use_host_ptr,
    map_table_race,
    mapped_buffer,
    out_of_bounds,
    in_flight,
    two_queues,
    leak,
};
constexpr size_t rule_count = static_cast<size_t>(rule::leak) + 1;

/// Collects and prints broken rules.
class findings
{
public:
    /// Takes a comma-separated list of rule names; "neo" stands for those that model Intel's
    /// driver.
    bool set_ignored(const std::string& names);
    /// Takes "log", "fail" or "abort".
    bool set_action(const std::string& action);

    bool wanted(rule which) const { return !d_ignored[static_cast<size_t>(which)]; }
    void report(rule which, const std::string& text);

    size_t count() const { return d_count; }
    std::string take();
    bool must_fail() const { return d_action == action::fail && d_count > 0; }

private:
    enum class action { log, fail, abort };

    action d_action = action::log;
    std::bitset<rule_count> d_ignored;
    std::bitset<rule_count> d_seen;
    size_t d_count = 0;
    std::string d_text;
};

} // namespace gr::cldsp::checker

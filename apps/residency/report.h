// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "cases.h"
#include "child.h"

#include <set>

namespace gr::cldsp::residency {

/// What became of one case.
struct result {
    const test_case* subject;
    /// "pass", "wrong data", "signal", "time-out", "error", "flagged" or "skipped"
    std::string outcome;
    std::string detail = {};          ///< The signal, the rules, or why it was skipped
    std::set<std::string> rules = {}; ///< Those of the checking layer that it broke
    std::string output = {};

    static result of(const test_case& subject, const child_end& end);
    bool failed() const { return outcome != "pass" && outcome != "skipped"; }
};

/// One run of the program.
struct report {
    std::string selector;
    std::string device;
    std::string platform;
    std::string driver_version;
    bool model = false;
    size_t rounds = 0;
    std::vector<result> results;

    bool safe_case_failed() const;
    /// What the results mean for the user.
    std::string conclusion() const;

    // The table is printed as the cases end, since a run can take minutes.
    void print_heading() const;
    static void print_row(const result& row);
    void print_json() const;
};

} // namespace gr::cldsp::residency

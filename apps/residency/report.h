// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "cases.h"
#include "harness/child.h"

#include <ostream>
#include <set>

namespace gr::cldsp::residency {

/// The result of one case.
struct result {
    const test_case* subject;
    /// "pass", "wrong data", "signal", "time-out", "error", "flagged" or "skipped"
    std::string outcome;
    std::string detail = {};          ///< The signal, the rules, or why it was skipped
    std::set<std::string> rules = {}; ///< The checking layer's rules that it broke
    std::string output = {};

    static result of(const test_case& subject, const harness::child_end& end);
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

    // Each row is printed in two halves, before and after its case runs, to show progress.
    void print_heading() const;
    static void print_case(std::ostream& out, const test_case& subject, size_t number,
                           size_t count);
    static void print_outcome(std::ostream& out, const result& row);
    void print_json() const;
};

} // namespace gr::cldsp::residency

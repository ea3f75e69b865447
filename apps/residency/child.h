// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::cldsp::residency {

/// How a child process ended.
struct child_end {
    bool timed_out = false;
    int signal = 0;
    int status = 0;
    std::string output; ///< Its standard output and error
};

/// Runs this program again with other arguments, and kills it after `seconds`.
/// `settings` are "NAME=VALUE" and take the place of inherited variables.
child_end run_child(std::vector<std::string> arguments, std::vector<std::string> settings,
                    double seconds);

} // namespace gr::cldsp::residency

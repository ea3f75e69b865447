// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::cldsp::harness {

//! How a child process ended.
struct child_end {
    bool timed_out = false;
    int signal = 0;
    int status = 0;
    std::string output;   //!< Its standard output
    std::string messages; //!< Its standard error
};

/*!
 * Runs a program from the same folder as this one, and kills it after `seconds`. `command` starts
 * with the program's name. `settings` are "NAME=VALUE" and replace inherited variables.
 */
child_end run_child(std::vector<std::string> command, std::vector<std::string> settings,
                    double seconds);

//! A child calls this, so that it is killed if its parent is.
void end_with_parent();

} // namespace gr::cldsp::harness

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>
#include <gnuradio/logger.h>

#include <string>
#include <vector>

// How a block tells of trouble. A script that never asks last_error() must not end as a success,
// so the process keeps a list of the failures that nobody has asked about.

namespace gr::cldsp {

//! GNU Radio's log goes to standard output by default, where programs print their results. This
//! sends one block's lines to standard error instead. A log file that the user has chosen stays.
void keep_off_standard_output(gr::logger& log);

inline std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

//! Logs that a block's stream was cut short, and adds that to the unnoticed failures.
void report_failure(gr::logger& log, const std::string& message);

//! The first few failures of this process since the last call of acknowledge_failures().
CLDSP_API std::vector<std::string> unnoticed_failures();

//! The program has been given an error, and so knows that its output is not whole.
CLDSP_API void acknowledge_failures();

} // namespace gr::cldsp

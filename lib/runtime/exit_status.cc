// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/exit_status.h"

#include "runtime/failures.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace gr::cldsp {

namespace {

//! A handler of atexit(), or of Python's, could not see or set the status.
void tell_unnoticed_failures(int status, void* /*argument*/)
{
    const std::vector<std::string> failures = unnoticed_failures();
    if (failures.empty()) {
        return;
    }
    std::fputs("cldsp: the output is not whole, because a stream was cut short:\n", stderr);
    for (const std::string& each : failures) {
        std::fprintf(stderr, "  %s\n", each.c_str());
    }
    if (status == EXIT_SUCCESS) {
        std::fflush(nullptr);
        _exit(EXIT_FAILURE);
    }
}

} // namespace

void fail_at_exit_if_output_was_lost()
{
    static std::once_flag registered;
    std::call_once(registered, [] { on_exit(tell_unnoticed_failures, nullptr); });
}

} // namespace gr::cldsp

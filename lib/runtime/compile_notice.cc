// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/compile_notice.h"

#include "opencl/context.h"
#include "runtime/preferences.h"

#include <atomic>
#include <iostream>

namespace gr::cldsp {

namespace {

using opencl::cached_within;

std::atomic<std::chrono::steady_clock::rep> ticks_compiling{ 0 };
std::atomic<bool> has_said_so{ false };

} // namespace

compile_notice::compile_notice(const std::string& device_name)
{
    using clock = std::chrono::steady_clock;
    const std::chrono::seconds patience(count_setting("patience", 2));
    if (has_said_so) {
        return;
    }
    const auto due =
        d_began + std::max<clock::duration>(patience - clock::duration(ticks_compiling),
                                            std::min<clock::duration>(patience, cached_within));
    // Where no thread can be started, nothing is said.
    d_watcher = std::async([due, device_name, finished = d_finished.get_future()] {
        finished.wait_until(due);
        if (clock::now() >= due && !has_said_so.exchange(true)) {
            std::cerr << "cldsp: compiling kernels for " + device_name +
                             "; the next run finds them in the driver's cache\n";
        }
    });
}

compile_notice::~compile_notice()
{
    d_finished.set_value();
    if (const auto taken = std::chrono::steady_clock::now() - d_began; taken > cached_within) {
        ticks_compiling += taken.count();
    }
}

} // namespace gr::cldsp

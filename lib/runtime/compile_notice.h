// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <chrono>
#include <future>
#include <string>

namespace gr::cldsp {

/*!
 * Lives while a block's kernels are built. Once such work has kept the process waiting for the
 * setting `patience`, it says so on standard error, once.
 */
class compile_notice
{
public:
    explicit compile_notice(const std::string& device_name);
    compile_notice(const compile_notice&) = delete;
    compile_notice& operator=(const compile_notice&) = delete;
    ~compile_notice();

private:
    std::chrono::steady_clock::time_point d_began = std::chrono::steady_clock::now();
    std::promise<void> d_finished;
    std::future<void> d_watcher;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <csignal>

namespace gr::cldsp {

/*!
 * When a driver first runs LLVM, that takes over most signals of the process. It then swallows
 * SIGUSR1 and the first SIGQUIT, for one thing. At its end this gives the program back what it had,
 * and LLVM does not take them a second time.
 */
class signal_keeper
{
public:
    signal_keeper();
    signal_keeper(const signal_keeper&) = delete;
    signal_keeper& operator=(const signal_keeper&) = delete;
    ~signal_keeper();

private:
    std::array<struct sigaction, SIGSYS + 1> d_before{};
};

} // namespace gr::cldsp

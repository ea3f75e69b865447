// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/signal_keeper.h"

#include <dlfcn.h>

#include <cstring>

namespace gr::cldsp {

namespace {

bool is_llvms(const struct sigaction& action)
{
    Dl_info library{};
    return dladdr(reinterpret_cast<void*>(action.sa_handler), &library) != 0 &&
           std::strstr(library.dli_fname, "libLLVM") != nullptr;
}

} // namespace

signal_keeper::signal_keeper()
{
    for (int number = 1; number < int(d_before.size()); ++number) {
        sigaction(number, nullptr, &d_before.at(number));
    }
}

signal_keeper::~signal_keeper()
{
    for (int number = 1; number < int(d_before.size()); ++number) {
        // PoCL has a handler of its own for a kernel that divides by zero.
        if (struct sigaction now{}; number != SIGFPE && sigaction(number, nullptr, &now) == 0 &&
                                    now.sa_handler != d_before[number].sa_handler &&
                                    is_llvms(now)) {
            sigaction(number, &d_before[number], nullptr);
        }
    }
}

} // namespace gr::cldsp

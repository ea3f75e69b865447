// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/fork.h"

#include <gnuradio/cldsp/error.h>

#include <pthread.h>

#include <atomic>

namespace gr::cldsp::opencl {

namespace {

std::atomic<bool> forked{ false };

} // namespace

void note_drivers_started()
{
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool drivers_left_behind() { return forked; }

void require_own_drivers()
{
    if (forked) {
        throw device_error(
            "this process was forked after its parent had used OpenCL, and drivers do not work "
            "across a fork. Start it with multiprocessing's \"spawn\" method, or fork before the "
            "first use of cldsp.");
    }
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "gil.h"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace gr::cldsp::bindings {

namespace {

// The GIL guards both.
bool exiting = false;
int calls_under_way = 0;

void wait_for_calls()
{
    exiting = true;
    while (calls_under_way > 0) {
        const pybind11::gil_scoped_release release;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

} // namespace

released_gil::released_gil()
{
    if (!exiting) {
        ++calls_under_way;
        d_state = PyEval_SaveThread();
    }
}

released_gil::~released_gil()
{
    if (d_state != nullptr) {
        PyEval_RestoreThread(d_state);
        --calls_under_way;
    }
}

void released_gil::watch_exit()
{
    pybind11::module::import("atexit").attr("register")(pybind11::cpp_function(&wait_for_calls));
    // Other threads' calls stay with the parent.
    pthread_atfork(nullptr, nullptr, [] { calls_under_way = 0; });
}

} // namespace gr::cldsp::bindings

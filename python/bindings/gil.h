// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/pybind11.h>

namespace gr::cldsp::bindings {

/*!
 * Lets go of the GIL while it lives, so that Python blocks and the GUI go on during a wait.
 *
 * Python kills a daemon thread that asks for the GIL back once the interpreter is ending, which
 * aborts in C++, and exit() would take the driver apart under one that is still inside it. So the
 * interpreter waits for these calls to return, and later ones keep the GIL, as stock's do.
 */
class released_gil
{
public:
    released_gil();
    released_gil(const released_gil&) = delete;
    released_gil& operator=(const released_gil&) = delete;
    ~released_gil();

    //! Each extension module calls this once.
    static void watch_exit();

private:
    PyThreadState* d_state = nullptr;
};

} // namespace gr::cldsp::bindings

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace gr::cldsp::opencl {

//! What a call to the driver returned.
struct outcome {
    cl_int status = CL_SUCCESS;
    const char* call = "";
};

//! Waits for all that is in a queue of this device.
outcome finish_all(cl_command_queue line, const device& target);

/*!
 * The commands that many threads have for one queue. A driver is several times slower when threads
 * take turns in it, and each wait costs more than a launch. So commands are only noted here, and
 * the first thread that needs them done issues those of all, and waits once for all.
 *
 * After a failure nothing more is issued, and every caller is told of it.
 */
class command_list
{
public:
    using command = std::function<outcome()>;

    command_list(cl_command_queue line, const device& target) : d_queue(line), d_device(target) {}

    void add(command next);

    //! Returns when the driver has all that was added before.
    outcome issue() { return reach(d_issued, false); }

    //! Returns when the device has done all that was added before.
    outcome finish() { return reach(d_finished, true); }

private:
    //! A thread that waits for `count` to reach `goal` while another is in the driver.
    struct sleeper {
        const uint64_t* count;
        uint64_t goal;
        std::condition_variable woken;
    };

    outcome reach(const uint64_t& count, bool waiting);
    void wake_sleepers();

    cl_command_queue d_queue;
    const device& d_device;

    std::mutex d_mutex;
    std::vector<sleeper*> d_sleepers;
    std::vector<command> d_commands;
    uint64_t d_added = 0;
    uint64_t d_issued = 0;
    uint64_t d_finished = 0;
    bool d_in_driver = false;
    outcome d_failure;
};

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/command_list.h"

#include <algorithm>
#include <utility>

namespace gr::cldsp::opencl {

outcome finish_all(cl_command_queue line, const device& target)
{
    // Mesa 22.3's clFinish waits only if a command has come since the last flush.
    const cl_int marked = target.rusticl_driver()
                              ? clEnqueueMarkerWithWaitList(line, 0, nullptr, nullptr)
                              : CL_SUCCESS;
    const outcome finished{ clFinish(line), "clFinish" };
    return marked != CL_SUCCESS ? outcome{ marked, "clEnqueueMarkerWithWaitList" } : finished;
}

void command_list::add(command next)
{
    const std::lock_guard lock(d_mutex);
    if (d_failure.status == CL_SUCCESS) {
        d_commands.push_back(std::move(next));
        ++d_added;
    }
}

outcome command_list::reach(const uint64_t& count, bool waiting)
{
    std::unique_lock lock(d_mutex);
    const uint64_t goal = d_added;
    sleeper self{ &count, goal, {} };
    while (count < goal && d_in_driver) {
        d_sleepers.push_back(&self);
        self.woken.wait(lock);
        d_sleepers.erase(std::remove(d_sleepers.begin(), d_sleepers.end(), &self),
                         d_sleepers.end());
    }
    if (count >= goal || d_failure.status != CL_SUCCESS) {
        wake_sleepers();
        return d_failure;
    }
    d_in_driver = true;
    const uint64_t taken = d_added;
    std::vector<command> commands = std::exchange(d_commands, {});
    lock.unlock();

    outcome result;
    for (auto each = commands.begin(); each != commands.end() && result.status == CL_SUCCESS;
         ++each) {
        result = (*each)();
    }
    if (result.status == CL_SUCCESS) {
        result = waiting ? finish_all(d_queue, d_device) : outcome{ clFlush(d_queue), "clFlush" };
    }
    if (result.status != CL_SUCCESS) {
        finish_all(d_queue, d_device); // The callers are about to free what the commands use.
    }
    commands.clear();

    lock.lock();
    if (result.status == CL_SUCCESS) {
        d_issued = taken;
        d_finished = waiting ? taken : d_finished;
    } else {
        d_failure = result;
        d_commands.clear();
    }
    d_in_driver = false;
    wake_sleepers();
    return result;
}

//! Those whose wait is over, and one to take the next turn. The rest would only go back to sleep.
void command_list::wake_sleepers()
{
    bool turn_free = !d_in_driver;
    const auto wake = [&](sleeper* each) {
        if (*each->count < each->goal && !std::exchange(turn_free, false)) {
            return false;
        }
        each->woken.notify_one();
        return true;
    };
    d_sleepers.erase(std::remove_if(d_sleepers.begin(), d_sleepers.end(), wake), d_sleepers.end());
}

} // namespace gr::cldsp::opencl

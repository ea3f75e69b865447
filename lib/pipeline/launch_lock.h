// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace gr::cldsp {

/*!
 * Keeps setters and getters out of a pipeline while it enqueues a round. It is recursive, since a
 * block may call its own setters from within a launch. It is also fair: a busy pipeline asks for it
 * again within a microsecond, and must then queue behind a setter that is waiting.
 */
class launch_lock
{
public:
    void lock()
    {
        if (d_owner != std::this_thread::get_id()) {
            const std::lock_guard turn(d_next_in_line);
            d_mutex.lock();
            d_owner = std::this_thread::get_id();
        }
        ++d_depth;
    }

    void unlock()
    {
        if (--d_depth == 0) {
            d_owner = std::thread::id();
            d_mutex.unlock();
        }
    }

private:
    std::mutex d_next_in_line;
    std::mutex d_mutex;
    std::atomic<std::thread::id> d_owner{};
    int d_depth = 0;
};

} // namespace gr::cldsp

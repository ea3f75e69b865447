// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/precompile.h"

#include <functional>
#include <future>
#include <mutex>
#include <utility>

namespace gr::cldsp {

//! Runs tasks on another thread, one at a time. A task that has not begun gives way to a newer one.
class background_work
{
public:
    background_work() = default;
    background_work(const background_work&) = delete;
    background_work& operator=(const background_work&) = delete;

    //! Waits for the task that is under way, but not for a compiler in another process.
    ~background_work()
    {
        const std::lock_guard lock(d_mutex);
        d_next = nullptr;
        d_closing = true;
    }

    //! The task must not throw.
    void request(std::function<void()> task)
    {
        const std::lock_guard lock(d_mutex);
        if (d_closing) {
            return;
        }
        d_next = std::move(task);
        if (!d_busy) {
            d_worker = std::async(std::launch::async, [this] { work(); });
            d_busy = true;
        }
    }

private:
    void work()
    {
        opencl::abandon_compiling_when(d_closing);
        std::unique_lock lock(d_mutex);
        while (const std::function<void()> task = std::exchange(d_next, nullptr)) {
            lock.unlock();
            try {
                task();
            } catch (const opencl::compiling_abandoned&) {
                return;
            }
            lock.lock();
        }
        d_busy = false;
    }

    std::mutex d_mutex;
    std::function<void()> d_next;
    bool d_busy = false;
    std::atomic<bool> d_closing{ false };
    std::future<void> d_worker; //!< It is the first to be destroyed, which waits for the thread.
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gr::cldsp::opencl {

//! Threads that move bytes together: one core moves about a fifth of what the bus can.
class thread_pool
{
public:
    //! Is given where a slice starts, and its length. It must not throw.
    using task = std::function<void(size_t, size_t)>;

    //! `helpers` threads join the caller's in large jobs. They start when first needed.
    thread_pool(size_t helpers, size_t slice_bytes) : d_helpers(helpers), d_slice_bytes(slice_bytes)
    {
    }
    thread_pool(const thread_pool&) = delete;
    thread_pool& operator=(const thread_pool&) = delete;
    ~thread_pool();

    //! Helpers to fill half the cores, up to `most`, and one if there is a second core.
    static size_t helpers_within(size_t most);

    //! Whether a job is large enough to be worth waking helpers for.
    bool would_share(size_t bytes) const { return d_helpers > 0 && bytes >= 8 * d_slice_bytes; }

    //! A caller that finds the helpers at work for another does it all by itself.
    void share(size_t bytes, const task& each);

private:
    void help();
    void await_work();
    void take_slices();

    const size_t d_helpers;
    const size_t d_slice_bytes;
    std::mutex d_caller_mutex;
    std::vector<std::thread> d_threads;
    std::mutex d_mutex; //!< Only for going to sleep and waking
    std::condition_variable d_work_ready;
    std::atomic<bool> d_closing = false;

    // A helper reads these three only while it holds a slice, when they cannot change.
    const task* d_task = nullptr;
    size_t d_bytes = 0;
    size_t d_slices = 0;

    std::atomic<size_t> d_unclaimed_slices = 0;
    std::atomic<size_t> d_unfinished_slices = 0;
};

//! The process's one pool for copying: more threads would only share the memory's rate.
thread_pool& copying_pool();

//! Where a large copy ends up. Writing past the cache is faster, but slows a core that reads next.
enum class landing { cache, memory };

//! memcpy on several threads.
void copy_together(thread_pool& copiers, void* to, const void* from, size_t bytes, landing where);

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace gr::cldsp::opencl {

//! memcpy on several threads: one core moves about a fifth of what the bus can.
class copy_team
{
public:
    //! `helpers` threads join the caller's in large copies. They start when first needed.
    explicit copy_team(size_t helpers = default_helpers()) : d_helpers(helpers) {}
    copy_team(const copy_team&) = delete;
    copy_team& operator=(const copy_team&) = delete;
    ~copy_team();

    //! None on small machines, whose cores the flowgraph needs.
    static size_t default_helpers();

    //! The one team of the process: more copying threads would only share the memory's rate.
    static copy_team& instance();

    //! A caller that finds the helpers at work for another copies by itself.
    void copy(void* to, const void* from, size_t bytes);

private:
    void help();
    void await_work();
    void copy_slices();

    const size_t d_helpers;
    std::mutex d_caller_mutex;
    std::vector<std::thread> d_threads;
    std::mutex d_mutex; //!< Only for going to sleep and waking
    std::condition_variable d_work_ready;
    std::atomic<bool> d_closing = false;

    // A helper reads these three only while it holds a slice, when they cannot change.
    char* d_to = nullptr;
    const char* d_from = nullptr;
    size_t d_bytes = 0;

    std::atomic<size_t> d_unclaimed_slices = 0;
    std::atomic<size_t> d_unfinished_slices = 0;
};

} // namespace gr::cldsp::opencl

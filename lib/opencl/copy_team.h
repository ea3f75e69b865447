// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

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

    void copy(void* to, const void* from, size_t bytes);

private:
    void help();
    void copy_slices(std::unique_lock<std::mutex>& lock);

    const size_t d_helpers;
    std::vector<std::thread> d_threads;
    std::mutex d_mutex;
    std::condition_variable d_work_ready;
    std::condition_variable d_work_done;
    char* d_to = nullptr;
    const char* d_from = nullptr;
    size_t d_unclaimed = 0;
    size_t d_unfinished = 0;
    bool d_closing = false;
};

} // namespace gr::cldsp::opencl

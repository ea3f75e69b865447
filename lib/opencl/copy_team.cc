// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/copy_team.h"

#include <algorithm>
#include <cstring>

namespace gr::cldsp::opencl {

namespace {

constexpr size_t slice_bytes = size_t{ 128 } << 10;
constexpr size_t least_shared_bytes =
    8 * slice_bytes; // Below this, waking costs more than it saves.

} // namespace

copy_team::~copy_team()
{
    {
        const std::lock_guard lock(d_mutex);
        d_closing = true;
    }
    d_work_ready.notify_all();
    for (std::thread& each : d_threads) {
        each.join();
    }
}

size_t copy_team::default_helpers()
{
    return std::clamp<size_t>(std::thread::hardware_concurrency() / 2, 1, 8) - 1;
}

void copy_team::copy(void* to, const void* from, size_t bytes)
{
    if (d_helpers == 0 || bytes < least_shared_bytes) {
        std::memcpy(to, from, bytes);
        return;
    }
    while (d_threads.size() < d_helpers) {
        d_threads.emplace_back(&copy_team::help, this);
    }
    std::unique_lock lock(d_mutex);
    d_to = static_cast<char*>(to);
    d_from = static_cast<const char*>(from);
    d_unclaimed = d_unfinished = bytes;
    d_work_ready.notify_all();
    copy_slices(lock);
    d_work_done.wait(lock, [this] { return d_unfinished == 0; });
}

void copy_team::help()
{
    std::unique_lock lock(d_mutex);
    while (!d_closing) {
        d_work_ready.wait(lock, [this] { return d_closing || d_unclaimed > 0; });
        copy_slices(lock);
    }
}

void copy_team::copy_slices(std::unique_lock<std::mutex>& lock)
{
    while (d_unclaimed > 0) {
        const size_t bytes = std::min(d_unclaimed, slice_bytes);
        char* const to = d_to;
        const char* const from = d_from;
        d_to += bytes;
        d_from += bytes;
        d_unclaimed -= bytes;

        lock.unlock();
        std::memcpy(to, from, bytes);
        lock.lock();

        d_unfinished -= bytes;
        if (d_unfinished == 0) {
            d_work_done.notify_one();
        }
    }
}

} // namespace gr::cldsp::opencl

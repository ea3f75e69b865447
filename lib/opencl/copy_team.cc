// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/copy_team.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>

namespace gr::cldsp::opencl {

namespace {

constexpr size_t slice_bytes = size_t{ 128 } << 10;
constexpr size_t least_shared_bytes =
    8 * slice_bytes; // Below this, waking costs more than it saves.

//! Waking a thread takes about as long as a copy, so helpers stay awake between those of a launch.
constexpr std::chrono::microseconds linger{ 200 };

//! Faster than memcpy on a slice. Whoever reads the copy next, bus or block, finds it in memory.
void copy_past_cache(char* to, const char* from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    constexpr size_t line = 64;
    done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % line);
    std::memcpy(to, from, done);
    for (; done + line <= bytes; done += line) {
        for (size_t at = done; at < done + line; at += sizeof(__m128i)) {
            _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
        }
    }
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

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
    return std::clamp<size_t>(std::thread::hardware_concurrency() / 2, 1, 4) - 1;
}

copy_team& copy_team::instance()
{
    // Never destroyed, since a flowgraph may still be running when the process exits.
    static auto& team = *new copy_team;
    return team;
}

void copy_team::copy(void* to, const void* from, size_t bytes)
{
    if (d_helpers == 0 || bytes < least_shared_bytes) {
        std::memcpy(to, from, bytes);
        return;
    }
    const std::unique_lock turn(d_caller_mutex, std::try_to_lock);
    if (!turn) {
        copy_past_cache(static_cast<char*>(to), static_cast<const char*>(from), bytes);
        return;
    }
    while (d_threads.size() < d_helpers) {
        d_threads.emplace_back(&copy_team::help, this);
    }
    d_to = static_cast<char*>(to);
    d_from = static_cast<const char*>(from);
    d_bytes = bytes;
    const size_t slices = (bytes + slice_bytes - 1) / slice_bytes;
    d_unfinished_slices = slices;
    {
        const std::lock_guard lock(d_mutex);
        d_unclaimed_slices = slices;
    }
    d_work_ready.notify_all();
    copy_slices();
    while (d_unfinished_slices > 0) {
        std::this_thread::yield();
    }
}

void copy_team::help()
{
    while (!d_closing) {
        await_work();
        copy_slices();
    }
}

void copy_team::await_work()
{
    const auto wanted = [this] { return d_closing || d_unclaimed_slices > 0; };
    const auto bedtime = std::chrono::steady_clock::now() + linger;
    while (std::chrono::steady_clock::now() < bedtime) {
        if (wanted()) {
            return;
        }
        std::this_thread::yield();
    }
    std::unique_lock lock(d_mutex);
    d_work_ready.wait(lock, wanted);
}

void copy_team::copy_slices()
{
    for (size_t left = d_unclaimed_slices; left > 0; left = d_unclaimed_slices) {
        if (d_unclaimed_slices.compare_exchange_weak(left, left - 1)) {
            const size_t start = (left - 1) * slice_bytes;
            copy_past_cache(d_to + start, d_from + start, std::min(slice_bytes, d_bytes - start));
            --d_unfinished_slices;
        }
    }
}

} // namespace gr::cldsp::opencl

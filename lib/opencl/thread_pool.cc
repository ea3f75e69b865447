// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/thread_pool.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>

namespace gr::cldsp::opencl {

namespace {

//! Waking a thread takes about as long as a copy, so helpers stay awake between those of a launch.
constexpr std::chrono::microseconds linger{ 200 };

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

thread_pool::~thread_pool()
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

size_t thread_pool::helpers_within(size_t most)
{
    const size_t cores = std::thread::hardware_concurrency();
    return cores < 2 ? 0 : std::min(std::max<size_t>(cores / 2 - 1, 1), most);
}

void thread_pool::share(size_t bytes, const task& each)
{
    std::unique_lock turn(d_caller_mutex, std::defer_lock);
    if (!would_share(bytes) || !turn.try_lock()) {
        each(0, bytes);
        return;
    }
    while (d_threads.size() < d_helpers) {
        d_threads.emplace_back(&thread_pool::help, this);
    }
    d_task = &each;
    d_bytes = bytes;
    d_slices = (bytes + d_slice_bytes - 1) / d_slice_bytes;
    d_unfinished_slices = d_slices;
    {
        const std::lock_guard lock(d_mutex);
        d_unclaimed_slices = d_slices;
    }
    d_work_ready.notify_all();
    take_slices();
    const auto bedtime = std::chrono::steady_clock::now() + linger;
    while (d_unfinished_slices > 0) {
        if (std::chrono::steady_clock::now() < bedtime) {
            std::this_thread::yield();
        } else { // A helper is waiting for a disk.
            std::this_thread::sleep_for(linger / 4);
        }
    }
}

void thread_pool::help()
{
    while (!d_closing) {
        await_work();
        take_slices();
    }
}

void thread_pool::await_work()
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

void thread_pool::take_slices()
{
    for (size_t left = d_unclaimed_slices; left > 0; left = d_unclaimed_slices) {
        if (d_unclaimed_slices.compare_exchange_weak(left, left - 1)) {
            const size_t start = (d_slices - left) * d_slice_bytes;
            (*d_task)(start, std::min(d_slice_bytes, d_bytes - start));
            --d_unfinished_slices;
        }
    }
}

thread_pool& copying_pool()
{
    // Never destroyed, since a flowgraph may still be running when the process exits.
    static auto& copiers = *new thread_pool(thread_pool::helpers_within(3), size_t{ 128 } << 10);
    return copiers;
}

void copy_together(thread_pool& copiers, void* to, const void* from, size_t bytes, landing where)
{
    if (!copiers.would_share(bytes)) {
        std::memcpy(to, from, bytes);
        return;
    }
    copiers.share(bytes, [&](size_t start, size_t count) {
        char* const target = static_cast<char*>(to) + start;
        const char* const source = static_cast<const char*>(from) + start;
        if (where == landing::memory) {
            copy_past_cache(target, source, count);
        } else {
            std::memcpy(target, source, count);
        }
    });
}

} // namespace gr::cldsp::opencl

// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/result_memory.h"

#include "opencl/thread_pool.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace gr::cldsp {

namespace {

constexpr size_t huge_page = size_t{ 2 } << 20;
constexpr size_t largest_spare = size_t{ 1 } << 30;

//! In a loop, one result is still in use while the next is made.
std::array<std::atomic<void*>, 2> spare_results{};

//! Of the whole pages within the memory.
void advise(void* memory, size_t bytes, int advice)
{
    const auto page = size_t(getpagesize());
    const size_t before = -reinterpret_cast<uintptr_t>(memory) % page;
    madvise(static_cast<char*>(memory) + before, (bytes - before) / page * page, advice);
}

//! A download's threads would all wait for the same page. These clear one each.
void touch_pages(void* memory, size_t bytes)
{
    static auto& pool = *new opencl::thread_pool(opencl::thread_pool::helpers_within(7), huge_page);
    if (pool.would_share(bytes) && bytes <= largest_spare) {
        pool.share(bytes, [&](size_t start, size_t count) {
            for (size_t at = start; at < start + count; at += 4096) {
                static_cast<volatile char*>(memory)[at] = 0;
            }
        });
    }
}

void* take_spare(size_t bytes)
{
    for (std::atomic<void*>& each : spare_results) {
        void* const spare = each.exchange(nullptr);
        const size_t size = malloc_usable_size(spare);
        if (size >= bytes && size - bytes <= bytes / 4) {
            return spare;
        }
        std::free(each.exchange(spare));
    }
    return nullptr;
}

} // namespace

void* resize_result(void* memory, size_t bytes)
{
    const bool is_large = bytes >= 2 * huge_page;
    if (void* const spare = memory == nullptr && is_large ? take_spare(bytes) : nullptr) {
        return spare;
    }
    const bool is_new = memory == nullptr;
    void* const moved = std::realloc(memory, bytes + 1);
    if (moved == nullptr) {
        throw std::bad_alloc();
    }
    if (is_large) {
        advise(moved, bytes, MADV_HUGEPAGE);
    }
    if (is_large && is_new) {
        touch_pages(moved, bytes);
    }
    return moved;
}

void free_result(void* memory)
{
    const size_t bytes = malloc_usable_size(memory);
    if (bytes >= 2 * huge_page && bytes <= largest_spare) {
        advise(memory, bytes, MADV_FREE); // The system takes the pages back if it needs them.
        for (std::atomic<void*>& each : spare_results) {
            memory = memory != nullptr ? each.exchange(memory) : nullptr;
        }
    }
    std::free(memory);
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/spares.h"

#include <algorithm>
#include <list>

namespace gr::cldsp::opencl {

namespace {

struct spare {
    std::shared_ptr<context> where;
    size_t bytes;
    cl_mem_flags flags;
    cl::Buffer memory;
};

struct spare_list {
    std::mutex mutex;
    size_t intermissions = 0;
    std::list<spare> waiting;
};

spare_list& all_spares()
{
    static auto& only = *new spare_list; // Flowgraphs may outlive static objects.
    return only;
}

thread_local bool is_sparing = false;

//! Hold the mutex.
void free_spares(std::list<spare>& spares)
{
    for (spare& each : spares) {
        const std::lock_guard lock(each.where->map_table_mutex());
        clReleaseMemObject(std::exchange(each.memory(), nullptr));
    }
    spares.clear();
}

} // namespace

intermission::intermission()
{
    const std::lock_guard lock(all_spares().mutex);
    ++all_spares().intermissions;
}

intermission::~intermission()
{
    const std::lock_guard lock(all_spares().mutex);
    if (--all_spares().intermissions == 0) {
        free_spares(all_spares().waiting);
    }
}

sparing::sparing()
{
    const std::lock_guard lock(all_spares().mutex);
    is_sparing = all_spares().intermissions > 0;
}

sparing::~sparing() { is_sparing = false; }

sparing::operator bool() const { return is_sparing; }

void offer_spare(const queue& owner, const cl::Buffer& memory) noexcept
{
    if (!is_sparing) {
        return;
    }
    owner.drain();
    try {
        const std::lock_guard lock(all_spares().mutex);
        if (all_spares().intermissions > 0) {
            all_spares().waiting.push_back({ owner.context().shared_from_this(),
                                             memory.getInfo<CL_MEM_SIZE>(),
                                             memory.getInfo<CL_MEM_FLAGS>(), memory });
        }
    } catch (const std::exception&) { // It is freed.
        return;
    }
}

cl::Buffer take_spare(const context& where, size_t bytes, cl_mem_flags flags)
{
    const std::lock_guard lock(all_spares().mutex);
    std::list<spare>& waiting = all_spares().waiting;
    const auto found = std::find_if(waiting.begin(), waiting.end(), [&](const spare& each) {
        return each.where.get() == &where && each.bytes == bytes && each.flags == flags;
    });
    cl::Buffer taken;
    if (found != waiting.end()) {
        std::swap(taken(), found->memory());
        waiting.erase(found);
    }
    return taken;
}

void drop_spares()
{
    const std::lock_guard lock(all_spares().mutex);
    free_spares(all_spares().waiting);
}

} // namespace gr::cldsp::opencl

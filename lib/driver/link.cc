// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/link.h"

#include <algorithm>
#include <utility>

namespace gr::cldsp {

std::unique_ptr<link> link::handing_over(const opencl::queue& shared,
                                         const std::vector<ops::port_group>& ports, size_t items,
                                         size_t slots, opencl::placement where)
{
    std::unique_ptr<link> made(new link(shared, 0));
    while (made->d_slots.size() < slots) {
        made->d_slots.emplace_back(made->d_queue, ports, items, where);
    }
    return made;
}

std::unique_ptr<link> link::ring(const opencl::queue& shared,
                                 const std::vector<ops::port_group>& ports, size_t items)
{
    std::unique_ptr<link> made(new link(shared, items));
    made->d_slots.emplace_back(made->d_queue, ports, items, opencl::placement::device);
    return made;
}

std::unique_ptr<link> link::lending(const opencl::queue& shared)
{
    return handing_over(shared, {}, 0, 1, opencl::placement::device);
}

size_t link::add_reader()
{
    d_released.push_back(0);
    return d_released.size() - 1;
}

uint64_t link::written() const
{
    const std::lock_guard lock(d_mutex);
    return d_written;
}

bool link::await_slot(std::chrono::milliseconds longest)
{
    std::unique_lock lock(d_mutex);
    return d_slot_freed.wait_for(lock, longest,
                                 [this] { return d_slots.front().unfinished_readers == 0; });
}

const std::vector<ops::lanes>& link::free_slot() const { return d_slots.front().memory.groups(); }

void link::add(ops::copier& copier, const std::vector<ops::lanes>& from, size_t first, size_t items)
{
    if (!hands_over()) {
        const size_t place = written() % d_ring_items;
        const size_t before_end = std::min(items, d_ring_items - place);
        for (size_t group = 0; group < from.size(); ++group) {
            const ops::lanes& to = free_slot()[group];
            copier.copy(from[group], first, to, place, before_end);
            copier.copy(from[group], first + before_end, to, 0, items - before_end);
        }
    }
    const std::lock_guard lock(d_mutex);
    if (hands_over() && items > 0) {
        slot& filled = d_slots.front();
        filled.contents = from;
        filled.first = d_written;
        filled.end = d_written + items;
        filled.unfinished_readers = std::count_if(d_released.begin(), d_released.end(),
                                                  [&](uint64_t each) { return each < filled.end; });
        d_slots.splice(d_slots.end(), d_slots, d_slots.begin());
    }
    d_written += items;
}

void link::when_returned(std::function<void()> action)
{
    const std::lock_guard lock(d_mutex);
    if (d_slots.back().unfinished_readers > 0) { // Never so in a ring, which has its copy.
        d_slots.back().on_return = std::move(action);
    } else {
        action();
    }
}

link::run link::find(size_t port, uint64_t position, size_t items) const
{
    const std::lock_guard lock(d_mutex);
    for (const slot& each : d_slots) {
        if (!hands_over() || (each.first <= position && position < each.end)) {
            const size_t place = hands_over() ? position - each.first : position % d_ring_items;
            const size_t in_row = hands_over() ? each.end - position : d_ring_items - place;
            const ops::lanes one = ops::port_of(each.contents, port);
            return { one.memory, one.offset(0, place), std::min(items, in_row) };
        }
    }
    throw std::logic_error("a linked block asked for items that are not on the device");
}

void link::release(size_t ticket, uint64_t position)
{
    const std::lock_guard lock(d_mutex);
    const uint64_t before = d_released[ticket];
    d_released[ticket] = std::max(before, position);
    for (slot& each : d_slots) {
        if (before < each.end && each.end <= position && --each.unfinished_readers == 0) {
            if (const auto action = std::exchange(each.on_return, {})) {
                action();
            }
            d_slot_freed.notify_one();
        }
    }
}

} // namespace gr::cldsp

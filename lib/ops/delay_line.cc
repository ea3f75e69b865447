// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/delay_line.h"

namespace gr::cldsp::ops {

delay_line::delay_line(const opencl::queue& owner, size_t item_size, size_t spare)
    : d_queue(&owner), d_item_size(item_size), d_spare(spare)
{
}

template <class Function>
void delay_line::for_runs(size_t first, size_t items, const Function& each) const
{
    for (size_t done = 0; done < items;) {
        const size_t place = (first + done) % capacity();
        const size_t run = std::min(items - done, capacity() - place);
        each(place * d_item_size, done * d_item_size, run * d_item_size);
        done += run;
    }
}

void delay_line::reserve(size_t items)
{
    if (items + d_spare > capacity()) {
        assign_newest(*this, d_size, items);
    }
}

void delay_line::reset(size_t zeros)
{
    d_size = d_past = 0;
    reserve(zeros);
    d_oldest = 0;
    d_queue->zero(d_memory, 0, zeros * d_item_size);
    d_size = zeros;
}

void delay_line::assign_newest(const delay_line& other, size_t items, size_t room)
{
    room = d_spare + std::max(room, items);
    opencl::buffer memory =
        room > 0 ? opencl::buffer(*d_queue, room * d_item_size) : opencl::buffer();
    const size_t end = d_spare + items;
    const size_t kept =
        std::min({ end, other.kept(), other.capacity() }); // It may have only a promise.
    const size_t first = other.capacity() + other.d_oldest + other.d_size - kept;
    other.for_runs(first, kept, [&](size_t offset, size_t before, size_t bytes) {
        d_queue->copy(other.d_memory, offset, memory, (end - kept) * d_item_size + before, bytes);
    });
    d_memory = std::move(memory);
    d_oldest = d_spare;
    d_size = items;
    d_past = kept - std::min(kept, items);
}

void delay_line::copy_out(const opencl::buffer& to) const
{
    for_runs(capacity() + d_oldest - d_past, kept(),
             [&](size_t offset, size_t before, size_t bytes) {
                 d_queue->copy(d_memory, offset, to, before, bytes);
             });
}

void delay_line::refill(const strided_view& from, size_t items)
{
    if (d_size + d_spare > capacity()) {
        d_memory = opencl::buffer(*d_queue, (2 * d_size + d_spare) * d_item_size);
    }
    d_oldest = d_past = std::min(items - d_size, d_spare);
    if (kept() > 0) {
        d_queue->copy(*from.memory, from.offset(0, items - kept()), d_memory, 0,
                      kept() * d_item_size);
    }
}

void delay_line::drop_oldest(size_t items)
{
    d_oldest = items > 0 ? (d_oldest + items) % capacity() : d_oldest;
    d_size -= items;
    d_past = std::min(d_past + items, d_spare);
}

void delay_line::step(const strided_view& fresh, size_t fresh_items, const strided_view& input,
                      size_t needed, size_t used, std::vector<device_copy>& copies)
{
    if (capacity() == 0 && d_size > 0) {
        reset(d_size);
    }
    // What is added must not overwrite what the same launch of the copier reads.
    const size_t used_here = std::min(used, d_size);
    const size_t added = fresh_items - (used - used_here);
    const size_t spared = std::min(used - used_here, d_spare);
    if (d_size + added + d_spare > capacity()) {
        reserve(d_size + added + d_size / 2);
    }

    const size_t from_here = std::min(needed, d_size);
    for_runs(d_oldest, from_here, [&](size_t offset, size_t before, size_t bytes) {
        copies.push_back({ &d_memory, offset, input.memory, input.offset(0) + before, bytes });
    });
    if (needed > from_here &&
        (fresh.memory != input.memory || fresh.offset(0) != input.offset(0, from_here))) {
        copies.push_back({ fresh.memory, fresh.offset(0), input.memory, input.offset(0, from_here),
                           (needed - from_here) * d_item_size });
    }
    for_runs(d_oldest + d_size, spared + added, [&](size_t offset, size_t before, size_t bytes) {
        copies.push_back({ fresh.memory, fresh.offset(0, fresh_items - added - spared) + before,
                           &d_memory, offset, bytes });
    });
    d_size += spared + added;
    drop_oldest(used_here + spared);
}

} // namespace gr::cldsp::ops

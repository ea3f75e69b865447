// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/ring.h"

#include "ops/numbers.h"

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace gr::cldsp {

namespace {

//! Memory that is mapped twice in a row, so that any run of a ring's items lies in one piece.
std::shared_ptr<char> mapped_twice(size_t bytes)
{
    void* const place = mmap(nullptr, 2 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (place == MAP_FAILED) {
        throw std::bad_alloc();
    }
    std::shared_ptr<char> memory(static_cast<char*>(place),
                                 [bytes](char* base) { munmap(base, 2 * bytes); });
    // GNU Radio's own way fails now and then if threads start meanwhile, as they do in start().
    const auto map_half = [&](int file, char* half) {
        return mmap(half, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == half;
    };
    const int file = memfd_create("cldsp ring", MFD_CLOEXEC);
    const bool mapped = file >= 0 && ftruncate(file, off_t(bytes)) == 0 &&
                        map_half(file, memory.get()) && map_half(file, memory.get() + bytes);
    close(file);
    if (!mapped) {
        throw std::bad_alloc();
    }
    return memory;
}

} // namespace

bool paced_ring::can_replace(gr::buffer& ring)
{
    return typeid(ring) == typeid(gr::buffer_double_mapped) || typeid(ring) == typeid(paced_ring);
}

size_t paced_ring::first_size(gr::buffer& ring)
{
    const auto* const ours = dynamic_cast<paced_ring*>(&ring);
    return ours != nullptr ? ours->d_first_size : ring.bufsize();
}

size_t paced_ring::whole_pages(size_t items, size_t item_size)
{
    const auto page = size_t(sysconf(_SC_PAGESIZE));
    const size_t step = page / std::gcd(page, item_size);
    return ops::divide_up(items, step) * step;
}

std::shared_ptr<paced_ring> paced_ring::install(const gr::buffer_sptr& old, size_t least_items)
{
    auto ring = std::dynamic_pointer_cast<paced_ring>(old);
    const size_t items = whole_pages(least_items, old->get_sizeof_item());
    // One that was never used is from an attempt with larger launches.
    if (ring && (ring->d_unused ? ring->bufsize() == items : ring->bufsize() >= items)) {
        return ring;
    }
    if (items > size_t(std::numeric_limits<int>::max())) {
        throw std::bad_alloc();
    }
    ring = std::make_shared<paced_ring>(old, int(items));

    for (size_t i = 0; i < old->nreaders(); ++i) {
        const gr::block_sptr sink = old->reader(i)->link();
        const gr::block_detail_sptr detail = sink->detail();
        for (int port = 0; port < detail->ninputs(); ++port) {
            if (const auto reader = detail->input(port); reader.get() == old->reader(i)) {
                // What is available now are the zeros of its history.
                detail->set_input(port, gr::buffer_add_reader(ring, reader->items_available(), sink,
                                                              int(reader->sample_delay())));
                ring->d_replaced_readers.push_back(reader);
            }
        }
    }
    const gr::block_detail_sptr detail = old->link()->detail();
    for (int port = 0; port < detail->noutputs(); ++port) {
        if (detail->output(port) == old) {
            detail->set_output(port, ring);
        }
    }
    return ring;
}

paced_ring::paced_ring(const gr::buffer_sptr& old, int items)
    : gr::buffer(gr::buffer_mapping_type::double_mapped, items, old->get_sizeof_item(), 1, 1,
                 old->link()),
      d_first_size(first_size(*old)),
      d_replaced(old)
{
    d_bufsize = items;
    d_memory = mapped_twice(d_bufsize * d_sizeof_item);
    d_base = d_memory.get();
    set_transfer_type(gr::transfer_type::HOST_TO_HOST);
    retire(std::min<size_t>(d_bufsize, d_first_size) - 1);
}

void paced_ring::retire(size_t items)
{
    d_window = items;
    d_trusted = false;
}

size_t paced_ring::queued() const
{
    int most = 0;
    for (const gr::buffer_reader* reader : d_readers) {
        most = std::max(most, reader->items_available());
    }
    return size_t(most);
}

size_t paced_ring::room() const
{
    const size_t limit = d_window;
    return limit - std::min(limit, queued());
}

int paced_ring::space_available()
{
    // The writer's start() may have added tags to a ring that this one replaced.
    for (paced_ring* each = this; each != nullptr && std::exchange(each->d_unused, false);
         each = dynamic_cast<paced_ring*>(each->d_replaced.get())) {
        d_item_tags.insert(each->d_replaced->get_tags_begin(), each->d_replaced->get_tags_end());
    }
    // The scheduler leaves it to this call to forget old tags.
    uint64_t slowest = nitems_written();
    for (const gr::buffer_reader* reader : d_readers) {
        slowest = std::min(slowest, reader->nitems_read());
    }
    if (!d_item_tags.empty() && std::exchange(d_last_min_items_read, slowest) != slowest) {
        prune_tags(slowest);
    }
    return int(d_trusted ? d_bufsize - 1 - queued() : room());
}

} // namespace gr::cldsp

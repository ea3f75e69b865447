// SPDX-License-Identifier: GPL-3.0-or-later
#include "scheduler/ring.h"

#include "ops/numbers.h"
#include "scheduler/ports.h"

#include <gnuradio/block_detail.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace gr::cldsp::scheduler {

namespace {

size_t page_bytes() { return size_t(sysconf(_SC_PAGESIZE)); }

//! A ring holds whole items and whole pages.
size_t whole_pages(size_t items, size_t item_size)
{
    const size_t step = page_bytes() / std::gcd(page_bytes(), item_size);
    return ops::divide_up(items, step) * step;
}

//! GNU Radio compares buffer types by their names.
struct own_output_type : gr::buffer_type_base {
    own_output_type() : gr::buffer_type_base(gr::buffer_double_mapped::type.name()) {}

    gr::buffer_sptr make_buffer(int items, size_t item_size, uint64_t /*lcm*/,
                                uint32_t /*multiple*/, gr::block_sptr writer,
                                gr::block_sptr /*owner*/) const override
    {
        return std::make_shared<ring>(whole_pages(size_t(items), item_size), item_size, writer,
                                      true);
    }
};

} // namespace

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

class ring::reader : public gr::buffer_reader
{
public:
    reader(const std::shared_ptr<ring>& from, const gr::block_sptr& block,
           const std::optional<own_reader>& ours, size_t zeros)
        : gr::buffer_reader(from, 0, ours ? ours->thread : block),
          owner(block),
          own(ours.has_value()),
          linked(ours && ours->linked),
          d_ring(*from),
          d_zeros(zeros)
    {
        from->d_readers.push_back(this);
    }

    //! Goes to the start of the stream, with the zeros of its history ahead of it.
    void rewind()
    {
        d_read_index = unsigned((2 * d_ring.d_capacity - d_zeros) % (2 * d_ring.d_capacity));
    }

    size_t queued()
    {
        if (own) {
            return d_ring.nitems_written() - std::min(d_ring.nitems_written(), nitems_read());
        }
        const size_t span = 2 * d_ring.d_capacity;
        const size_t items = (d_ring.d_write_index + span - d_read_index) % span;
        // Stock's selector consumes from an idle input whether or not items are there.
        if (items >= d_ring.d_capacity) {
            d_read_index = d_ring.d_write_index;
            return 0;
        }
        return items;
    }

    // The function was not const in the first releases of GNU Radio 3.10.
    // NOLINTNEXTLINE(modernize-use-override)
    int items_available() const { return const_cast<reader*>(this)->items_available(); }
    // NOLINTNEXTLINE(modernize-use-override)
    int items_available()
    {
        d_ring.release_idle_pages();
        const size_t items = std::min<size_t>(queued(), d_ring.d_bufsize - 1);
        // The scheduler calls a sink only if it has input, and ours must be called to start.
        return int(own ? std::max<size_t>(items, 1) : d_ring.d_memory ? items : 0);
    }

    //! A stock block asks for more than stock's ring holds. That would end it, but we may have
    //! room.
    bool input_blkd_cb_ready(int required) const override
    {
        const gr::thread::scoped_lock lock(d_ring.d_mutex);
        return size_t(required) >= d_ring.d_bufsize &&
               size_t(required) < d_ring.d_capacity - d_ring.d_history;
    }

    bool input_blocked_callback(int required, int /*available*/) override
    {
        d_ring.d_bufsize =
            unsigned(std::min(2 * size_t(required), d_ring.d_capacity - d_ring.d_history));
        d_ring.d_required = d_ring.d_bufsize - 1;
        wake(*d_ring.link());
        return true;
    }

    const std::weak_ptr<gr::block> owner;
    const bool own;
    const bool linked;

private:
    ring& d_ring;
    const size_t d_zeros;
};

gr::buffer_type ring::type()
{
    static const auto& made = *new own_output_type; // Blocks may outlive static objects.
    return made;
}

size_t ring::stock_items(gr::buffer& any)
{
    const auto* const ours = dynamic_cast<ring*>(&any);
    return (ours != nullptr ? ours->d_first_size : any.bufsize()) - 1; // One place stays empty.
}

gr::block_sptr ring::owner_of(const gr::buffer_reader& any)
{
    const auto* const ours = dynamic_cast<const reader*>(&any);
    return ours != nullptr ? gr::block_sptr(ours->owner) : any.link();
}

std::shared_ptr<ring>
ring::replace(const gr::buffer_sptr& old, bool own_writer,
              const std::function<std::optional<own_reader>(gr::block&)>& ours)
{
    gr::buffer& before = *old;
    if (typeid(before) != typeid(gr::buffer_double_mapped) && typeid(before) != typeid(ring)) {
        return nullptr;
    }
    auto made = std::make_shared<ring>(stock_items(before) + 1, old->get_sizeof_item(), old->link(),
                                       own_writer);
    made->d_replaced = old;
    made->d_has_early_tags = true;

    for (size_t i = 0; i < old->nreaders(); ++i) {
        const gr::block_sptr block = owner_of(*old->reader(i));
        const gr::block_detail_sptr detail = block->detail();
        for (int port = 0; port < detail->ninputs(); ++port) {
            if (const auto earlier = detail->input(port); earlier.get() == old->reader(i)) {
                const std::optional<own_reader> own = ours(*block);
                const auto next = std::make_shared<reader>(made, block, own,
                                                           own ? 0 : earlier->items_available());
                next->declare_sample_delay(earlier->sample_delay());
                detail->set_input(port, next);
                made->d_replaced_readers.push_back(earlier);
            }
        }
    }
    const gr::block_detail_sptr detail = old->link()->detail();
    for (int port = 0; port < detail->noutputs(); ++port) {
        if (detail->output(port) == old) {
            detail->set_output(port, made);
        }
    }
    return made;
}

ring::ring(size_t size, size_t item_size, const gr::block_sptr& writer, bool own_writer)
    : gr::buffer(gr::buffer_mapping_type::double_mapped, int(size), item_size, 1, 1, writer),
      d_first_size(size),
      d_own_writer(own_writer),
      d_stock_items(size - 1),
      d_capacity(size)
{
    d_bufsize = unsigned(size);
    set_transfer_type(gr::transfer_type::HOST_TO_HOST);
}

void ring::allocate(size_t stock, size_t largest, size_t kept, size_t history, bool on_host,
                    bool large_calls)
{
    const size_t capacity = whole_pages(largest + std::max(kept, history) + 1, d_sizeof_item);
    if (capacity > size_t(std::numeric_limits<int>::max())) {
        throw std::bad_alloc();
    }
    d_memory.reset();
    d_memory = on_host ? mapped_twice(capacity * d_sizeof_item) : nullptr;
    d_base = d_memory.get();
    d_capacity = capacity;
    d_largest = largest;
    d_history = history;
    d_high_water = d_stock_items = stock;
    d_bufsize = unsigned(large_calls ? capacity : stock + 1);
    for (gr::buffer_reader* each : d_readers) {
        dynamic_cast<reader&>(*each).rewind();
    }
}

void ring::retire()
{
    const gr::thread::scoped_lock lock(d_mutex);
    d_retired = true;
    d_sleeper = nullptr;
    d_high_water = std::min<size_t>(d_high_water, d_stock_items);
    d_replaced_readers.clear();
    d_replaced.reset();
    d_has_early_tags = false;
    release_idle_pages();
}

size_t ring::queued(gr::buffer_reader& any)
{
    auto* const ours = dynamic_cast<reader*>(&any);
    return ours != nullptr ? ours->queued() : size_t(any.items_available());
}

size_t ring::queued_on_host()
{
    size_t most = 0;
    uint64_t slowest = nitems_written();
    for (gr::buffer_reader* each : d_readers) {
        // Readers that GNU Radio adds come only when our blocks have left, and so after retire().
        if (d_retired || !static_cast<reader*>(each)->linked) {
            most = std::max(most, d_retired ? queued(*each) : static_cast<reader*>(each)->queued());
            slowest = std::min(slowest, each->nitems_read());
        }
    }
    // The scheduler leaves it to the writer's look at the ring to forget old tags.
    if (!d_item_tags.empty() && std::exchange(d_last_min_items_read, slowest) != slowest) {
        prune_tags(slowest - std::min<uint64_t>(slowest, kept()));
    }
    return most;
}

int ring::space_available()
{
    // Our blocks keep to the high-water mark themselves, and must be called to start even if it is
    // full.
    if (d_own_writer) {
        return int(d_bufsize / 2);
    }
    if (std::exchange(d_has_early_tags, false)) {
        d_item_tags.insert(d_replaced->get_tags_begin(), d_replaced->get_tags_end());
    }
    release_idle_pages();
    const size_t limit = d_memory ? high_water() : 0;
    return int(limit - std::min(limit, queued_on_host()));
}

unsigned ring::index_add(unsigned index, unsigned items)
{
    if (gr::block* const sleeper = std::exchange(d_sleeper, nullptr)) {
        wake(*sleeper);
    }
    return unsigned((size_t{ index } + items) % (2 * d_capacity));
}

//! Only GNU Radio's own readers call this.
unsigned ring::index_sub(unsigned later, unsigned earlier)
{
    const size_t items = (later + 2 * d_capacity - earlier) % (2 * d_capacity);
    return unsigned(d_retired && items >= d_capacity ? 0 : items);
}

//! Once, when the stock readers have taken nearly all of a large backlog.
void ring::release_idle_pages()
{
    if (!d_retired || d_released || !d_memory || in_use()) {
        return;
    }
    size_t kept = 0;
    for (gr::buffer_reader* each : d_readers) {
        auto* const known = dynamic_cast<reader*>(each);
        const gr::block_sptr block = known != nullptr ? known->owner.lock() : nullptr;
        if (known == nullptr || (block && !known->own && !block->detail()->done())) {
            kept = std::max(kept, queued(*each));
        }
    }
    if (kept > d_stock_items) {
        return;
    }
    d_released = true;
    d_bufsize = unsigned(high_water() + 1);
    const size_t first = d_write_index % d_capacity * d_sizeof_item;
    const size_t begin = ops::divide_up(first, page_bytes()) * page_bytes();
    const size_t end = (first + (d_capacity - kept) * d_sizeof_item) / page_bytes() * page_bytes();
    if (begin < end) {
        madvise(d_base + begin, end - begin, MADV_REMOVE);
    }
}

} // namespace gr::cldsp::scheduler

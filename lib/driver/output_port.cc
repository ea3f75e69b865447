// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/output_port.h"

#include "driver/driver.h"

#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::cldsp {

namespace {

//! Slow streams start with this much room: 85 ms at 48 kS/s.
constexpr size_t starting_items = 4096;

//! Readers that take nothing for so long may be waiting for more than they declared.
constexpr std::chrono::milliseconds stall{ 300 };

} // namespace

output_port::output_port(const driver& owner, gr::buffer_sptr ring)
    : d_owner(owner),
      d_edge(std::move(ring)),
      d_floor(std::min(starting_items, d_edge.stock_items())),
      d_last_drain(pacing_clock::now()),
      d_limit(d_last_drain)
{
    for (const driver* reader : d_edge.readers()) {
        (d_edge.linked_to(reader) ? d_linked : d_on_host) = true;
    }
}

output_port::space output_port::measure(pacing_clock::time_point now)
{
    gr::buffer& ring = d_edge.ring();
    gr::thread::scoped_lock lock(*ring.mutex());
    const uint64_t written = ring.nitems_written();
    const auto [slowest, fastest] = d_edge.read_counts();
    const size_t queued = written - slowest;
    space result{ size_t(ring.space_available()), 0, ring.done() };
    lock.unlock();

    if (d_edge.has_foreign_reader()) { // Our own blocks limit what queues ahead of them.
        if (slowest != d_drained || queued == 0) {
            d_drained = slowest;
            d_last_drain = now;
        } else if (now - d_last_drain > stall) {
            d_floor = d_edge.stock_items();
        }
        const size_t limit =
            d_limit.update(now, { written, slowest, written - fastest < queued / 2 },
                           std::max(d_floor, d_edge.need()));
        result.room = std::min(result.room, limit - std::min(limit, queued));
    }
    result.window = result.room + queued;
    return result;
}

route output_port::next_items(size_t skipped) const
{
    void* const first = static_cast<char*>(d_edge.ring().write_pointer()) +
                        skipped * d_edge.ring().get_sizeof_item();
    if (!d_linked) {
        return { first };
    }
    return { d_on_host ? first : nullptr, &d_owner.device_ring(d_edge.ring()),
             d_edge.offset_of(first) };
}

} // namespace gr::cldsp

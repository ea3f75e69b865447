// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/output_port.h"

#include "blocks/driver.h"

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
      d_least_window(
          std::max(std::min(starting_items, d_edge.stock_items()), d_edge.declared_need())),
      d_written_before(d_edge.ring().nitems_written()),
      d_last_drain(pacing_clock::now()),
      d_meter(d_last_drain)
{
    for (const driver* reader : d_edge.readers()) {
        (d_edge.linked_to(reader) ? d_linked : d_on_host) = true;
        d_limited = d_limited || reader == nullptr;
    }
}

output_port::space output_port::measure(pacing_clock::time_point now)
{
    gr::buffer& ring = d_edge.ring();
    gr::thread::scoped_lock lock(*ring.mutex());
    const uint64_t written = ring.nitems_written();
    uint64_t read = written;
    for (size_t i = 0; i < ring.nreaders(); ++i) {
        read = std::min(read, ring.reader(i)->nitems_read());
    }
    const size_t queued = written - read;
    space result{ size_t(ring.space_available()), 0, ring.done() };
    lock.unlock();

    if (d_limited) {
        const uint64_t drained = std::max(read, d_written_before) - d_written_before;
        if (drained != d_drained || queued == 0) {
            d_drained = drained;
            d_last_drain = now;
        } else if (now - d_last_drain > stall) {
            d_least_window = d_edge.stock_items();
        }
        const size_t limit = std::max({ d_meter.allowance(now, drained), d_least_window,
                                        2 * d_owner.least_launch().outputs });
        result.room = std::min(result.room, limit - std::min(limit, queued));
    }
    result.window = result.room + queued;
    return result;
}

route output_port::next_items() const
{
    void* const first = d_edge.ring().write_pointer();
    if (!d_linked) {
        return { first };
    }
    return { d_on_host ? first : nullptr, &d_owner.device_ring(d_edge.ring()),
             d_edge.offset_of(first) };
}

} // namespace gr::cldsp

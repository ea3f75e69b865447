// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/input_port.h"

#include "blocks/driver.h"

#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::cldsp {

namespace {

//! A reader's index and its count of items differ by its history, but only subclasses may part
//! them.
struct reader_access : gr::buffer_reader {
    //! Hold the ring's mutex.
    static void move(gr::buffer_reader& reader, size_t index_step, size_t count_step)
    {
        unsigned& index = reader.*(&reader_access::d_read_index);
        index = unsigned((index + index_step) % reader.buffer()->bufsize());
        reader.*(&reader_access::d_abs_read_offset) += count_step;
    }
};

} // namespace

input_port::input_port(const driver& owner, gr::buffer_reader_sptr reader)
    : d_owner(owner),
      d_reader(std::move(reader)),
      d_edge(d_reader->buffer()),
      d_linked(d_edge.linked_to(&owner)),
      d_least_window(d_edge.stock_items()),
      d_meter(pacing_clock::now())
{
    if (d_edge.ordinary()) {
        // No block works until all have started, so the writer has not been promised this room.
        const gr::thread::scoped_lock lock(*d_reader->mutex());
        d_ballast = std::min(ballast_for(0), d_edge.items() - 1 - d_reader->items_available());
        reader_access::move(*d_reader, d_edge.items() - d_ballast, 0);
    }
}

input_port::~input_port()
{
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    reader_access::move(*d_reader, d_ballast, 0);
}

size_t input_port::ballast_for(size_t allowance) const
{
    const size_t wanted =
        std::max({ allowance, d_least_window, 2 * d_owner.least_launch().inputs });
    return d_edge.items() - std::min(wanted, d_edge.items());
}

std::pair<size_t, bool> input_port::available() const
{
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    return { d_reader->items_available() - d_ballast, d_reader->done() };
}

route input_port::next_items() const
{
    const char* const first = static_cast<const char*>(d_reader->read_pointer()) +
                              d_ballast * d_reader->get_sizeof_item();
    if (d_linked) {
        return { nullptr, &d_edge.writer()->device_ring(d_edge.ring()), d_edge.offset_of(first) };
    }
    // Past the end of the ring comes its second mapping, and the ballast may reach into that.
    return { const_cast<char*>(d_edge.ordinary() ? d_edge.ring().base() + d_edge.offset_of(first)
                                                 : first) };
}

void input_port::consume(size_t items, pacing_clock::time_point now)
{
    if (!d_edge.ordinary()) {
        d_reader->update_read_pointer(int(items));
        return;
    }
    d_consumed += items;
    // Room that the writer has seen cannot be taken back, so ballast grows only by used items.
    const size_t used = d_ballast + items;
    d_ballast = std::min(used, ballast_for(d_meter.allowance(now, d_consumed)));
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    reader_access::move(*d_reader, used - d_ballast, items);
}

} // namespace gr::cldsp

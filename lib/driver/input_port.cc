// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/input_port.h"

#include "driver/driver.h"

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
    : d_reader(std::move(reader)),
      d_edge(d_reader->buffer()),
      d_linked(d_edge.linked_to(&owner)),
      d_guards_siblings(d_edge.ordinary() && d_edge.writer() == nullptr &&
                        d_edge.has_foreign_reader()),
      d_window(std::min(std::max(d_edge.stock_items(), d_edge.need()), d_edge.items())),
      d_limit(pacing_clock::now())
{
    if (d_edge.ordinary()) {
        // No block works until all have started, so the writer has not been promised this room.
        const gr::thread::scoped_lock lock(*d_reader->mutex());
        d_ballast = d_edge.items() - std::max<size_t>(d_window, d_reader->items_available() + 1);
        reader_access::move(*d_reader, d_edge.items() - d_ballast, 0);
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken mutex could throw
input_port::~input_port()
{
    // A writer learns that its reader has finished only when it runs out of room, so a finished
    // block keeps its ballast. Otherwise a radio would have to fill the whole ring first.
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    if (!d_reader->done()) {
        reader_access::move(*d_reader, d_ballast, 0);
    }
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

void input_port::consume(size_t items, pacing_clock::time_point now, bool other_inputs_starved)
{
    if (!d_edge.ordinary()) {
        d_reader->update_read_pointer(int(items));
        return;
    }
    const size_t floor = std::max(d_edge.stock_items(), d_edge.need());
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    reader_access::move(*d_reader, 0, items);
    const uint64_t read = d_reader->nitems_read();
    backlog_limit::traffic seen{ d_edge.ring().nitems_written(), read, other_inputs_starved };
    if (d_guards_siblings) {
        seen.drained = d_edge.read_counts().first;
        seen.others_starved |= seen.written - read < (seen.written - seen.drained) / 2;
    }
    d_window = std::min(d_limit.update(now, seen, floor), d_edge.items());

    const size_t spare = d_edge.items() - d_window;
    const size_t wanted =
        spare == 0 ? 0 : std::min(spare + (read - seen.drained), d_edge.items() - 2);
    // Room that the writer has seen cannot be taken back, so ballast grows only by used items.
    const size_t used = d_ballast + items;
    d_ballast = std::min(used, wanted);
    reader_access::move(*d_reader, used - d_ballast, 0);
}

} // namespace gr::cldsp

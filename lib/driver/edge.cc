// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/edge.h"

#include "driver/driver.h"
#include "ops/numbers.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/prefs.h>

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace gr::cldsp {

namespace {

constexpr size_t most_linked_bytes = size_t{ 1 } << 30;

//! What the user asked for with set_min_output_buffer().
size_t requested_items(gr::block& writer, const gr::buffer_sptr& ring)
{
    const gr::block_detail_sptr detail = writer.detail();
    for (int port = 0; port < detail->noutputs(); ++port) {
        if (detail->output(port) == ring) {
            return std::max(writer.min_output_buffer(port), 0L);
        }
    }
    return 0;
}

size_t default_items(size_t item_size, size_t least)
{
    static const auto half_bytes =
        size_t(gr::prefs::singleton()->get_long("DEFAULT", "buffer_size", 32 << 10));
    const auto page = size_t(sysconf(_SC_PAGESIZE));
    const size_t step = page / std::gcd(page, item_size);
    return ops::divide_up(std::max(2 * half_bytes / item_size, least), step) * step;
}

} // namespace

edge::edge(gr::buffer_sptr ring) : d_ring(std::move(ring)), d_writer(driver::of(*d_ring->link()))
{
    // These are the rules by which GNU Radio sizes a ring.
    const auto require = [this](size_t items) { d_foreign_need = std::max(d_foreign_need, items); };
    const gr::block_sptr source = d_ring->link();
    require(requested_items(*source, d_ring));
    if (d_writer == nullptr) {
        require(2 * size_t(std::max(source->output_multiple(), source->min_noutput_items())));
    }
    for (size_t i = 0; i < d_ring->nreaders(); ++i) {
        const gr::block_sptr sink = d_ring->reader(i)->link();
        if (d_readers.emplace_back(driver::of(*sink)) == nullptr) {
            require(2 *
                    (size_t(sink->output_multiple() / sink->relative_rate()) + sink->history()));
        }
    }
    d_stock_items = default_items(d_ring->get_sizeof_item(), d_foreign_need);
}

bool edge::has_foreign_reader() const
{
    return std::find(d_readers.begin(), d_readers.end(), nullptr) != d_readers.end();
}

size_t edge::need() const
{
    size_t most = d_writer != nullptr ? d_writer->least_launch().outputs : 0;
    for (const driver* reader : d_readers) {
        most = std::max(most, reader != nullptr ? reader->least_launch().inputs : 0);
    }
    return std::max(2 * most, d_foreign_need);
}

std::pair<uint64_t, uint64_t> edge::read_counts() const
{
    uint64_t slowest = d_ring->nitems_written();
    uint64_t fastest = 0;
    for (size_t i = 0; i < d_ring->nreaders(); ++i) {
        slowest = std::min(slowest, d_ring->reader(i)->nitems_read());
        fastest = std::max(fastest, d_ring->reader(i)->nitems_read());
    }
    return { slowest, fastest };
}

size_t edge::items() const { return d_ring->bufsize(); }

size_t edge::bytes() const { return items() * d_ring->get_sizeof_item(); }

bool edge::ordinary() const
{
    return d_ring->get_mapping_type() == gr::buffer_mapping_type::double_mapped;
}

opencl::host_range edge::memory() const
{
    return { const_cast<char*>(d_ring->base()), 2 * bytes() };
}

size_t edge::offset_of(const void* pointer) const
{
    return size_t(static_cast<const char*>(pointer) - d_ring->base()) % bytes();
}

bool edge::linked_to(const driver* reader) const
{
    return d_writer != nullptr && reader != nullptr && ordinary() &&
           &d_writer->context() == &reader->context() &&
           bytes() <=
               std::min(most_linked_bytes, opencl::buffer::size_limit(reader->context().device()));
}

} // namespace gr::cldsp

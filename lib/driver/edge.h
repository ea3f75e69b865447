// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/transfer.h"

#include <gnuradio/runtime_types.h>

#include <vector>

namespace gr::cldsp {

class driver;

/*!
 * One of GNU Radio's rings and the blocks at its ends, as they are when the flowgraph starts.
 *
 * Blocks start at the same time, so this looks only at what is fixed before: every block that
 * inspects a ring comes to the same answer.
 */
class edge
{
public:
    explicit edge(gr::buffer_sptr ring);

    gr::buffer& ring() const { return *d_ring; }
    size_t items() const;
    size_t bytes() const;

    //! Whether it is an ordinary ring, mapped twice in a row. Others are used as they come.
    bool ordinary() const;

    //! The memory that the ring's pointers lie in.
    opencl::host_range memory() const;

    //! How far into the ring a pointer is, in bytes.
    size_t offset_of(const void* pointer) const;

    //! Our block that writes the ring, or null for any other.
    const driver* writer() const { return d_writer; }

    //! The same for each reader.
    const std::vector<const driver*>& readers() const { return d_readers; }

    //! Whether this reader takes the items from the writer on the device.
    bool linked_to(const driver* reader) const;

    //! Whether any reader is not one of our blocks.
    bool has_foreign_reader() const;

    //! The least room that the blocks at its ends need at present, in items.
    size_t need() const;

    //! How many items the slowest and the fastest reader have taken. Hold the ring's mutex.
    std::pair<uint64_t, uint64_t> read_counts() const;

    //! The size that the ring would have without our enlarging it, in items.
    size_t stock_items() const { return d_stock_items; }

private:
    gr::buffer_sptr d_ring;
    const driver* d_writer;
    std::vector<const driver*> d_readers;
    size_t d_foreign_need = 2;
    size_t d_stock_items = 0;
};

} // namespace gr::cldsp

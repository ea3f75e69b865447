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

    //! The least room that the blocks at its ends say they need, in items.
    size_t declared_need() const { return d_declared_need; }

    //! The size that the ring would have without our enlarging it, in items.
    size_t stock_items() const;

private:
    gr::buffer_sptr d_ring;
    const driver* d_writer;
    std::vector<const driver*> d_readers;
    size_t d_declared_need = 2;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/link.h"
#include "driver/ring.h"

#include <gnuradio/buffer_reader.h>

// A block's ends of its rings, for one run of the flowgraph. The rings always count the items and
// carry the tags, but those between linked blocks hold no samples.

namespace gr::cldsp {

struct input_port {
    gr::buffer_reader_sptr reader;
    const paced_ring* paced = nullptr; //!< The ring, unless it is of a kind that we cannot replace
    size_t stock_items = 0;            //!< What it would hold among stock blocks

    //! Where the items are, if their writer is linked, and the port and ticket to use there.
    link* linked = nullptr;
    size_t port = 0;
    size_t ticket = 0;

    //! Where the first of several readers to upload an item leaves it for the others.
    link* shared_upload = nullptr;

    bool from_ours = false; //!< Such a writer has gathered its items already.

    uint64_t position() const { return reader->nitems_read(); }
    size_t window() const
    {
        return paced != nullptr ? paced->window() : reader->buffer()->bufsize();
    }

    //! The waiting items, and whether they are the last.
    std::pair<size_t, bool> available() const
    {
        const gr::thread::scoped_lock lock(*reader->mutex());
        return { reader->items_available(), reader->done() };
    }

    void release_to(uint64_t end) const
    {
        if (linked != nullptr) {
            linked->release(ticket, end);
        }
    }

    void consume(size_t items) const { reader->update_read_pointer(int(items)); }
};

struct output_port {
    gr::buffer_sptr ring;
    const paced_ring* paced = nullptr;
    size_t stock_items = 0;
    bool linked = false;  //!< Whether any reader takes the items on the device
    bool on_host = false; //!< Whether any needs them on the host

    size_t window() const { return paced != nullptr ? paced->window() : ring->bufsize(); }

    //! The items that may be written now, and whether a reader has finished for good.
    std::pair<size_t, bool> room() const
    {
        const gr::thread::scoped_lock lock(*ring->mutex());
        return { paced != nullptr ? paced->room() : size_t(ring->space_available()), ring->done() };
    }
};

//! All that a block is connected to.
struct wiring {
    std::vector<input_port> inputs;
    std::vector<output_port> outputs;
    link* onward = nullptr;        //!< To linked readers, for all outputs
    std::mutex* uploads = nullptr; //!< Held while one of the shared uploads is under way
    bool on_loop = false;
    bool lends = false; //!< Whether `onward` passes on the block's input

    //! Launches that end at a multiple of this many inputs spare a block further on a copy.
    size_t granule = 1;
};

} // namespace gr::cldsp

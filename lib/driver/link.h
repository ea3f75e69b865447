// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/copier.h"
#include "ops/port_buffers.h"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

namespace gr::cldsp {

/*!
 * A stream's items on the device, between blocks that share a queue. As the queue runs in order, an
 * item counts as written, or as read, once the command that does so is enqueued.
 *
 * Positions count items from the start of the stream. All ports of a link move together.
 */
class link
{
public:
    //! Items of one port that lie in a row.
    struct run {
        const opencl::buffer* memory;
        size_t offset; //!< In bytes
        size_t items;
    };

    //! The writer's kernels fill one of `slots` buffers, which goes to the readers as it is.
    static std::unique_ptr<link> handing_over(const opencl::queue& shared,
                                              const std::vector<ops::port_group>& ports,
                                              size_t items, size_t slots, opencl::placement where);

    /*!
     * The writer copies into a ring, which holds any number of launches, as a reader that waits for
     * another input may need. The caller keeps the writer from passing the readers.
     */
    static std::unique_ptr<link> ring(const opencl::queue& shared,
                                      const std::vector<ops::port_group>& ports, size_t items);

    //! The writer lends the readers a buffer that it has anyway, one launch at a time.
    static std::unique_ptr<link> lending(const opencl::queue& shared);

    bool hands_over() const { return d_ring_items == 0; }
    size_t bytes() const { return d_queue.allocated_bytes(); }

    //! Returns the ticket by which the new reader releases items. Only before the stream starts.
    size_t add_reader();

    // For the writer.

    uint64_t written() const;

    //! Whether the next launch has somewhere to go, if need be after waiting so long.
    bool await_slot(std::chrono::milliseconds longest);

    //! Where the next launch of a link that hands over is to go.
    const std::vector<ops::lanes>& free_slot() const;

    //! Passes on `items` of each port from `from`, starting at item `first`; that is the free slot,
    //! if the link hands over and does not lend.
    void add(ops::copier& copier, const std::vector<ops::lanes>& from, size_t first, size_t items);

    //! Calls `action`, from any thread, once the readers are done with what was lent last.
    void when_returned(std::function<void()> action);

    // For readers.

    //! As many of `items`, from `position` on, as lie in a row.
    run find(size_t port, uint64_t position, size_t items) const;

    //! Says that a reader has no more use for the items before `position`.
    void release(size_t ticket, uint64_t position);

private:
    struct slot {
        slot(const opencl::queue& owner, const std::vector<ops::port_group>& ports, size_t items,
             opencl::placement where)
            : memory(owner, ports, items, where)
        {
        }

        ops::port_buffers memory;
        std::vector<ops::lanes> contents = memory.groups(); //!< Or what was lent
        std::function<void()> on_return;
        uint64_t first = 0;
        uint64_t end = 0;
        size_t unfinished_readers = 0;
    };

    link(const opencl::queue& shared, size_t ring_items) : d_queue(shared), d_ring_items(ring_items)
    {
    }

    const opencl::queue d_queue;
    const size_t d_ring_items;

    mutable std::mutex d_mutex;
    std::condition_variable d_slot_freed;
    std::list<slot> d_slots; //!< The next to be filled comes first.
    std::vector<uint64_t> d_released;
    uint64_t d_written = 0;
};

} // namespace gr::cldsp

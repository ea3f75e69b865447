// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/pacer.h"
#include "scheduler/ring.h"

#include <chrono>
#include <functional>

// What a region does in the scheduler's place: it moves items, wakes neighbours, and ends blocks.
// These also work on other modules' kinds of buffer, for which `managed` is null.

namespace gr::cldsp::scheduler {

//! Items in a ring, or room for them.
struct span {
    void* memory = nullptr;
    size_t items = 0;
    bool closed = false;   //!< Whether a block at either end has finished
    uint64_t progress = 0; //!< The items that the other end has written or read so far
    size_t behind = 0;     //!< The items just before these that stay until these are consumed

    //! While this lives, a buffer of another kind does not move its items.
    std::shared_ptr<void> pin;
};

//! One output port with all its readers.
class stream
{
public:
    gr::buffer_sptr buffer;
    ring* managed = nullptr;
    std::vector<gr::buffer_reader_sptr> readers; //!< In the order of the graph's edge

    size_t high_water() const
    {
        return managed != nullptr ? managed->high_water() : buffer->bufsize() - 1;
    }

    //! The items from `position` on. That reader has not consumed them yet, or they are kept.
    span items_from(size_t reader, uint64_t position) const;

    //! The first item that is still there for all of `some` readers.
    uint64_t oldest_item(const std::vector<size_t>& some) const;

    //! The tags on some items, as their writer has placed them.
    std::vector<gr::tag_t> tags(uint64_t first, uint64_t end) const;

    //! The room from `position` on, which has not been published yet. If that is scarce, the
    //! `sleeper` is woken when there is more.
    span room_from(uint64_t position, gr::block& sleeper) const;

    //! Hands the items up to `count` to the readers. Returns whether any were new.
    bool publish(uint64_t count) const;

    //! Gives the items up to `count` back to the writer. Returns whether any were new.
    bool consume(size_t reader, uint64_t count) const;

    //! Adds the blocks whose threads wait for its items.
    void add_waiting_readers(std::vector<gr::block_sptr>& all) const;

    //! Ends the stream for its writer and all its readers.
    void close() const;

    //! Fills in all but `least`.
    void look(traffic::edge& seen) const;

private:
    std::shared_ptr<void> pin() const;
};

//! Sleeps until a message or a neighbour wakes the block, unless one has done so since the last
//! call. Stopping the flowgraph ends the sleep with GNU Radio's exception.
void sleep_until_woken(gr::block& block, std::chrono::microseconds most);

void wake(gr::block& block);
void wake_neighbours(gr::block& block);

//! Tells the block's neighbours that it has finished.
void finish(gr::block& block);
bool has_finished(gr::block& block);

bool runs_on_this_thread(gr::block& block);
size_t waiting_messages(gr::block& block);

//! Calls `stay` from a source's work(). Meanwhile the source does not count as using its rings.
void park_source(gr::block& source, const std::function<void()>& stay);

// GNU Radio's performance counters, if they are on.
void begin_counted_call(gr::block& block);
void end_counted_call(gr::block& block, size_t outputs);

} // namespace gr::cldsp::scheduler

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/copier.h"

namespace gr::cldsp::ops {

/*!
 * The items of one input that stay on the device between launches, oldest first: the op's history,
 * and then any that it has not used yet. They lie in a circular buffer that grows as needed. It may
 * also keep some spare items from before those, for an op with a longer history to start from.
 */
class delay_line
{
public:
    delay_line(const opencl::queue& owner, size_t item_size, size_t spare = 0);

    size_t size() const { return d_size; }
    size_t spare() const { return d_spare; }

    //! Makes room for so many items in all.
    void reserve(size_t items);

    //! Starts again with so many zeros.
    void reset(size_t zeros);

    //! The same for a new line, which then has no memory until its first step() or refill().
    void promise(size_t zeros) { d_size = zeros; }

    //! Holds the newest `items` that `other` has kept, behind zeros if need be, with `room` in all.
    void assign_newest(const delay_line& other, size_t items, size_t room);

    //! Enqueues a copy of all that it has kept to `to`, the spare items first.
    void copy_out(const opencl::buffer& to) const;
    size_t kept() const { return d_past + d_size; }

    //! Keeps its size, but has the `items` at `from` as its newest. Those beyond it become spare.
    void refill(const strided_view& from, size_t items);

    //! Counts as step() does, while another line holds the items. It needs refill() afterwards.
    void skip(size_t fresh_items, size_t used) { d_size = d_size + fresh_items - used; }

    void drop_oldest(size_t items);
    void drop_newest(size_t items) { d_size -= items; }

    /*!
     * One launch's step. The stream is what this holds, and then `fresh_items` at `fresh`. Its
     * first `needed` items go to `input`, unless they are there already, and all but the first
     * `used` stay here. The caller must run the copies that this adds to `copies`.
     */
    void step(const strided_view& fresh, size_t fresh_items, const strided_view& input,
              size_t needed, size_t used, std::vector<device_copy>& copies);

private:
    size_t capacity() const { return d_memory.size() / d_item_size; }

    //! Calls `each` with the byte offset here, the bytes before, and the length, of the one or two
    //! runs that hold `items` items from the buffer's place `first` on.
    template <class Function>
    void for_runs(size_t first, size_t items, const Function& each) const;

    const opencl::queue* d_queue;
    size_t d_item_size;
    size_t d_spare;
    opencl::buffer d_memory;
    size_t d_oldest = 0; //!< Its place in the buffer
    size_t d_size = 0;
    size_t d_past = 0; //!< The spare items that it has, just before the oldest
};

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/buffer.h>

#include <atomic>
#include <memory>
#include <vector>

namespace gr::cldsp {

/*!
 * Takes the place of one of GNU Radio's rings. It can be far larger, for large launches, and yet
 * shows its writer only as much room as its window allows. Blocks at either end notice nothing.
 */
class paced_ring : public gr::buffer
{
public:
    //! Whether it is an ordinary ring, or one of these. Other kinds are used as they come.
    static bool can_replace(gr::buffer& ring);

    //! The size that GNU Radio chose for this ring, or for the one that it replaced.
    static size_t first_size(gr::buffer& ring);

    //! The size of a ring for so many items. It holds whole items and whole pages.
    static size_t whole_pages(size_t items, size_t item_size);

    /*!
     * Puts one of `least_items` or more in the place of `old`, at its writer and all its readers,
     * unless `old` is one already. Only from start(), as no block works until all have started.
     */
    static std::shared_ptr<paced_ring> install(const gr::buffer_sptr& old, size_t least_items);

    paced_ring(const gr::buffer_sptr& old, int items);

    size_t window() const { return d_window; }
    void set_window(size_t items) { d_window = items; }

    //! Our blocks keep to the window themselves, so that they go on looking while it is full.
    void trust_writer() { d_trusted = true; }

    //! From now on it holds only `items`, whoever writes it. Our blocks may leave the flowgraph.
    void retire(size_t items);

    //! The room within the window. Hold the mutex.
    size_t room() const;

    size_t bytes() const { return size_t{ d_bufsize } * d_sizeof_item; }

    int space_available() override;
    void post_work(int /*items*/) override {}

    /*!
     * After a call that gave nothing, the scheduler takes this lock in case the ring wants to move
     * its items. GNU Radio's waits until no reader is in work(), and a sound card nearly always is.
     */
    void on_lock(gr::thread::scoped_lock& /*lock*/) override {}
    void on_unlock() override {}

private:
    unsigned index_add(unsigned a, unsigned b) override { return (a + b) % d_bufsize; }
    unsigned index_sub(unsigned a, unsigned b) override { return (a + d_bufsize - b) % d_bufsize; }
    size_t queued() const;

    std::shared_ptr<char> d_memory;
    const size_t d_first_size;
    std::atomic<size_t> d_window{ 0 };
    std::atomic<bool> d_trusted{ false };

    // Other blocks were starting while these were replaced, and may have been using them.
    gr::buffer_sptr d_replaced;
    std::vector<gr::buffer_reader_sptr> d_replaced_readers;
    bool d_unused = true;
};

} // namespace gr::cldsp

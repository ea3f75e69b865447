// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

namespace gr::cldsp::scheduler {

//! Memory that is mapped twice in a row, so that any run of a ring's items lies in one piece.
std::shared_ptr<char> mapped_twice(size_t bytes);

/*!
 * Takes the place of GNU Radio's ring on an edge that we manage. It separates three sizes that are
 * one in GNU Radio's:
 *
 * - the capacity, which is large enough for the largest launches;
 * - the high-water mark, which is how much of that may be filled at present;
 * - the size that it reports, by which the scheduler limits the calls of stock blocks.
 *
 * Between linked blocks it has no memory, and only counts items.
 */
class ring : public gr::buffer
{
public:
    //! How one of our blocks reads a ring.
    struct own_reader {
        gr::block_sptr thread; //!< The block whose thread is told of new items
        bool linked;           //!< Whether it takes the items on the device
    };

    //! For our blocks' outputs. GNU Radio takes it for its own type, but makes no ring of its own.
    static gr::buffer_type type();

    //! The items that GNU Radio meant this ring to hold, or the one that it has replaced.
    static size_t stock_items(gr::buffer& any);

    //! The block whose input this is.
    static gr::block_sptr owner_of(const gr::buffer_reader& reader);

    /*!
     * Puts a ring without memory in the place of `old`, at its writer and all its readers. Returns
     * null if `old` is of another module's kind. Call it only from start(), since no block works
     * until all have started. `ours` describes a reader, if it is one of our blocks.
     */
    static std::shared_ptr<ring>
    replace(const gr::buffer_sptr& old, bool own_writer,
            const std::function<std::optional<own_reader>(gr::block&)>& ours);

    ring(size_t size, size_t item_size, const gr::block_sptr& writer, bool own_writer);

    /*!
     * Makes room for high-water marks of up to `largest`, and has it hold `stock` items for now.
     * Without `large_calls`, stock blocks are offered no more than a ring of `stock` items would
     * give them. The last `kept` items that have been read are not overwritten, unless a stock
     * reader needs the room. The last `history` never are.
     */
    void allocate(size_t stock, size_t largest, size_t kept, size_t history, bool on_host,
                  bool large_calls);

    size_t bytes() const { return d_capacity * d_sizeof_item; }
    size_t history() const { return d_history; }
    size_t high_water() const { return std::max<size_t>(d_high_water, d_required); }
    void set_high_water(size_t items) { d_high_water = items; }

    //! How many items that have been read are still there.
    size_t kept() const { return d_capacity - 1 - std::max<size_t>(d_largest, d_required); }

    //! Where the stream's item with that number is, or is to go.
    char* item(uint64_t position) const { return place_of(size_t(position % d_capacity)); }

    //! From now on it behaves as stock's ring, and gives back the memory that it does not need.
    void retire();

    // Hold the mutex for these.

    size_t queued(gr::buffer_reader& reader);
    size_t queued_on_host();
    bool in_use() const { return d_active_pointer_counter > 0; }

    //! Wakes that block's thread, once, when a reader next takes items.
    void wake_when_read(gr::block& sleeper) { d_sleeper = &sleeper; }

    // For the scheduler.

    int space_available() override;
    void* write_pointer() override { return place_of(d_write_index); }
    const void* _read_pointer(unsigned int index) override { return place_of(index); }
    void post_work(int /*items*/) override {}

    //! GNU Radio's ring waits here until no reader is in work(), in case it must move its items.
    void on_lock(gr::thread::scoped_lock& /*lock*/) override {}
    void on_unlock() override {}

    //! This overrides a pure virtual function in the GNU Radio releases after 3.10.12.
    // NOLINTNEXTLINE(modernize-use-override)
    gr::buffer_type get_buffer_type() const { return gr::buffer_double_mapped::type; }

private:
    class reader;

    // Indices run over twice the capacity, so that a reader that has passed the writer shows.
    unsigned index_add(unsigned index, unsigned items) override;
    unsigned index_sub(unsigned later, unsigned earlier) override;
    char* place_of(size_t index) const { return d_base + index % d_capacity * d_sizeof_item; }
    void release_idle_pages();

    const size_t d_first_size; //!< GNU Radio's choice
    const bool d_own_writer;
    size_t d_stock_items;
    size_t d_capacity;
    size_t d_history = 0;
    size_t d_largest = 0; //!< Of all high-water marks
    std::shared_ptr<char> d_memory;
    std::atomic<size_t> d_high_water{ 0 };
    std::atomic<size_t> d_required{ 0 }; //!< By a stock reader that could not go on with less
    gr::block* d_sleeper = nullptr;
    bool d_retired = false;
    bool d_released = false;

    // Other blocks are starting while these are replaced. They may be using them, or adding tags.
    gr::buffer_sptr d_replaced;
    std::vector<gr::buffer_reader_sptr> d_replaced_readers;
    bool d_has_early_tags = false;
};

} // namespace gr::cldsp::scheduler

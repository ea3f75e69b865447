// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/bridges.h"

#include "scheduler/flat_graph.h"

#include <gnuradio/io_signature.h>

#include <cstring>

namespace gr::cldsp {

namespace {

gr::io_signature::sptr ports_of(int count, size_t item_size)
{
    return gr::io_signature::make(count, count, count * int(item_size));
}

class count_matcher : public gr::block
{
public:
    explicit count_matcher(size_t item_size)
        : gr::block("count matcher", ports_of(1, item_size), ports_of(1, item_size)),
          d_item_size(item_size)
    {
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        required[0] = nitems_written(0) < nitems_read(0) ? 0 : 1;
    }

    int general_work(int room, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        const auto ahead = int64_t(nitems_read(0) - nitems_written(0));
        if (ahead > 0) {
            const auto zeros = int(std::min<int64_t>(ahead, room));
            std::memset(outputs[0], 0, zeros * d_item_size);
            return zeros;
        }
        const auto dropped = int(std::min<int64_t>(-ahead, available[0]));
        const int items = std::min(room, available[0] - dropped);
        std::memcpy(outputs[0], static_cast<const char*>(inputs[0]) + dropped * d_item_size,
                    items * d_item_size);
        consume_each(dropped + items);
        return items;
    }

private:
    const size_t d_item_size;
};

} // namespace

class bridge_set::bridge : public gr::block
{
public:
    bridge(bridge_set& set, const scheduler::stream& ring, gr::block& twin, bool is_inlet)
        : gr::block(is_inlet ? "inlet" : "outlet",
                    ports_of(is_inlet ? 0 : 1, ring.buffer->get_sizeof_item()),
                    ports_of(is_inlet ? 1 : 0, ring.buffer->get_sizeof_item())),
          d_set(set.shared_from_this()),
          d_ring(ring),
          d_twin(twin),
          d_item_size(ring.buffer->get_sizeof_item())
    {
        ++set.d_running;
    }

    // No block works until all have started.
    bool start() override
    {
        std::call_once(d_set->d_counts_set, [&] {
            for (const auto& [writer, count] : std::exchange(d_set->d_counts, {})) {
                scheduler::start_counts_at(*gr::cast_to_block_sptr(writer.block()), writer.port(),
                                           count);
            }
        });
        return true;
    }

    bool stop() override
    {
        if (!d_set->d_interrupted) {
            d_ring.close();
            scheduler::wake_neighbours(d_twin);
        }
        --d_set->d_running;
        scheduler::wake(d_set->d_leader);
        return true;
    }

protected:
    //! Waits until `look` finds items or room, or finds that the other end has finished.
    template <class Look>
    scheduler::span wait_for(const Look& look)
    {
        gr::thread::scoped_lock lock(d_set->d_mutex);
        for (;;) {
            const uint64_t seen = d_set->d_wakings;
            lock.unlock();
            if (scheduler::span found = look(); found.items > 0 || found.closed) {
                return found;
            }
            lock.lock();
            d_set->d_woken.wait(lock, [&] { return d_set->d_wakings != seen; });
        }
    }

    const std::shared_ptr<bridge_set> d_set;
    const scheduler::stream& d_ring;
    gr::block& d_twin;
    const size_t d_item_size;
};

class bridge_set::inlet_block : public bridge
{
public:
    inlet_block(bridge_set& set, const scheduler::stream& ring, std::vector<size_t> readers,
                gr::block& twin)
        : bridge(set, ring, twin, true), d_readers(std::move(readers))
    {
    }

    int general_work(int room, gr_vector_int& /*available*/, gr_vector_const_void_star& /*inputs*/,
                     gr_vector_void_star& outputs) override
    {
        const uint64_t first = nitems_written(0);
        const scheduler::span found =
            wait_for([&] { return d_ring.items_from(d_readers.front(), first); });
        const size_t items = std::min(found.items, size_t(room));
        std::memcpy(outputs[0], found.memory, items * d_item_size);
        for (const gr::tag_t& tag : d_ring.tags(first, first + items)) {
            add_item_tag(0, tag);
        }
        for (const size_t reader : d_readers) {
            d_ring.consume(reader, first + items);
        }
        scheduler::wake_neighbours(d_twin);
        return items > 0 ? int(items) : WORK_DONE;
    }

private:
    const std::vector<size_t> d_readers;
};

class bridge_set::outlet_block : public bridge
{
public:
    outlet_block(bridge_set& set, const scheduler::stream& ring, gr::block& twin, bool ended,
                 const std::string& reason)
        : bridge(set, ring, twin, false), d_ended(ended), d_notice(pmt::intern(reason))
    {
    }

    int general_work(int /*room*/, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& /*outputs*/) override
    {
        const uint64_t first = d_ring.buffer->nitems_written();
        if (nitems_read(0) < first) { // These have been delivered already.
            consume_each(int(std::min<uint64_t>(first - nitems_read(0), available[0])));
            return 0;
        }
        const scheduler::span found =
            d_ended ? scheduler::span()
                    : wait_for([&] { return d_ring.room_from(first, d_set->d_leader); });
        const size_t items = std::min(found.items, size_t(available[0]));
        if (items == 0) {
            return WORK_DONE;
        }
        std::memcpy(found.memory, inputs[0], items * d_item_size);
        std::vector<gr::tag_t> tags;
        get_tags_in_window(tags, 0, 0, items);
        if (d_notice) {
            gr::tag_t& notice = tags.emplace_back();
            notice.offset = first;
            notice.key = pmt::intern(takeover_tag);
            notice.value = std::exchange(d_notice, nullptr);
        }
        for (const gr::tag_t& tag : tags) {
            d_ring.buffer->add_item_tag(tag);
        }
        d_ring.publish(first + items);
        scheduler::wake_neighbours(d_twin);
        consume_each(int(items));
        return 0;
    }

private:
    const bool d_ended;
    pmt::pmt_t d_notice;
};

gr::block_sptr bridge_set::inlet(const scheduler::stream& ring, std::vector<size_t> readers,
                                 gr::block& twin)
{
    return gnuradio::make_block_sptr<inlet_block>(*this, ring, std::move(readers), twin);
}

gr::block_sptr bridge_set::outlet(const scheduler::stream& ring, gr::block& twin, bool ended,
                                  const std::string& reason)
{
    return gnuradio::make_block_sptr<outlet_block>(*this, ring, twin, ended, reason);
}

void bridge_set::start_counts_at(const gr::endpoint& writer, uint64_t count)
{
    d_counts.emplace_back(writer, count);
}

bool bridge_set::wake()
{
    const gr::thread::scoped_lock lock(d_mutex);
    ++d_wakings;
    d_woken.notify_all();
    return d_running > 0;
}

gr::block_sptr make_count_matcher(size_t item_size)
{
    return gnuradio::make_block_sptr<count_matcher>(item_size);
}

} // namespace gr::cldsp

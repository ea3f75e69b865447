// SPDX-License-Identifier: GPL-3.0-or-later
#include "scheduler/ports.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/prefs.h>

namespace gr::cldsp::scheduler {

namespace {

bool counters_are_on()
{
    static const bool on = gr::prefs::singleton()->get_bool("PerfCounters", "on", false);
    return on;
}

} // namespace

std::shared_ptr<void> stream::pin() const
{
    if (managed != nullptr) {
        return nullptr;
    }
    buffer->increment_active();
    return { buffer.get(), [held = buffer](void* /*same*/) { held->decrement_active(); } };
}

span stream::items_from(size_t reader, uint64_t position) const
{
    span found{ nullptr, 0, false, 0, 0, pin() };
    gr::buffer_reader& from = *readers[reader];
    const gr::thread::scoped_lock lock(*buffer->mutex());
    found.progress = buffer->nitems_written();
    found.closed = buffer->done();
    if (managed != nullptr) {
        found.behind = size_t(std::min<uint64_t>(position, managed->history()));
        found.memory =
            managed->item(position - found.behind) + found.behind * buffer->get_sizeof_item();
        found.items = found.progress - position;
        return found;
    }
    const size_t skipped = position - from.nitems_read();
    found.memory = const_cast<char*>(static_cast<const char*>(from.read_pointer())) +
                   skipped * buffer->get_sizeof_item();
    found.items = size_t(from.items_available()) - skipped;
    return found;
}

uint64_t stream::oldest_item(const std::vector<size_t>& some) const
{
    const gr::thread::scoped_lock lock(*buffer->mutex());
    uint64_t slowest = UINT64_MAX;
    uint64_t fastest = 0;
    for (const size_t reader : some) {
        slowest = std::min(slowest, readers[reader]->nitems_read());
        fastest = std::max(fastest, readers[reader]->nitems_read());
    }
    return managed != nullptr ? slowest - std::min<uint64_t>(slowest, managed->kept()) : fastest;
}

std::vector<gr::tag_t> stream::tags(uint64_t first, uint64_t end) const
{
    const gr::thread::scoped_lock lock(*buffer->mutex());
    std::vector<gr::tag_t> found;
    std::transform(buffer->get_tags_lower_bound(first), buffer->get_tags_lower_bound(end),
                   std::back_inserter(found), [](const auto& each) { return each.second; });
    return found;
}

span stream::room_from(uint64_t position, gr::block& sleeper) const
{
    span found{ nullptr, 0, false, 0, 0, pin() };
    const gr::thread::scoped_lock lock(*buffer->mutex());
    const size_t most = high_water();
    const size_t queued =
        managed != nullptr ? managed->queued_on_host() : most - size_t(buffer->space_available());
    const size_t pending = position - buffer->nitems_written();
    found.memory =
        static_cast<char*>(buffer->write_pointer()) + pending * buffer->get_sizeof_item();
    found.items = most - std::min(most, queued + pending);
    found.closed = buffer->done();
    found.progress = buffer->nitems_written() - queued;
    if (managed != nullptr && 3 * found.items < 2 * most) {
        managed->wake_when_read(sleeper);
    }
    return found;
}

bool stream::publish(uint64_t count) const
{
    const auto items = int(count - buffer->nitems_written());
    if (items > 0) {
        buffer->post_work(items);
        buffer->update_write_pointer(items);
    }
    return items > 0;
}

bool stream::consume(size_t reader, uint64_t count) const
{
    const auto items = int(count - std::min(count, readers[reader]->nitems_read()));
    if (items > 0) {
        readers[reader]->update_read_pointer(items);
    }
    return items > 0;
}

void stream::add_waiting_readers(std::vector<gr::block_sptr>& all) const
{
    for (const gr::buffer_reader_sptr& each : readers) {
        all.push_back(each->link());
    }
}

void stream::close() const { buffer->set_done(true); }

void stream::look(traffic::edge& seen) const
{
    const gr::thread::scoped_lock lock(*buffer->mutex());
    seen.written = buffer->nitems_written();
    seen.in_use = managed != nullptr && managed->in_use();
    for (size_t i = 0; i < readers.size(); ++i) {
        seen.queued[i] = managed != nullptr ? managed->queued(*readers[i])
                                            : size_t(readers[i]->items_available());
    }
}

void sleep_until_woken(gr::block& block, std::chrono::microseconds most)
{
    boost::this_thread::interruption_point();
    gr::tpb_detail& signals = block.detail()->d_tpb;
    gr::thread::scoped_lock lock(signals.mutex);
    if (!signals.input_changed && most.count() > 0) {
        signals.input_cond.timed_wait(lock, boost::posix_time::microseconds(most.count()));
    }
    signals.input_changed = false;
}

void wake(gr::block& block) { block.detail()->d_tpb.notify_msg(); }

void wake_neighbours(gr::block& block)
{
    const gr::block_detail_sptr detail = block.detail();
    detail->d_tpb.notify_neighbors(detail.get());
}

void finish(gr::block& block)
{
    block.detail()->set_done(true);
    wake_neighbours(block);
}

bool has_finished(gr::block& block) { return !block.detail() || block.detail()->done(); }

bool runs_on_this_thread(gr::block& block)
{
    const gr::block_detail_sptr detail = block.detail();
    return detail && detail->threaded && detail->thread == gr::thread::get_current_thread_id();
}

size_t waiting_messages(gr::block& block)
{
    size_t count = 0;
    const pmt::pmt_t ports = block.message_ports_in();
    for (size_t port = 0; port < pmt::length(ports); ++port) {
        count += block.nmsgs(pmt::vector_ref(ports, port));
    }
    return count;
}

void park_source(gr::block& source, const std::function<void()>& stay)
{
    const gr::block_detail_sptr detail = source.detail();
    detail->post_work_cleanup();
    stay();
    // The scheduler counts the rings as free again when work() returns, but not if it throws.
    for (int port = 0; port < detail->noutputs(); ++port) {
        detail->output(port)->increment_active();
    }
}

void begin_counted_call(gr::block& block)
{
    if (counters_are_on()) {
        block.detail()->start_perf_counters();
    }
}

void end_counted_call(gr::block& block, size_t outputs)
{
    if (counters_are_on()) {
        block.detail()->stop_perf_counters(int(outputs), int(outputs));
    }
}

} // namespace gr::cldsp::scheduler

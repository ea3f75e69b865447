// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/placed_top_block.h"

#include "scheduler/splicing.h"

namespace gr::cldsp {

//! A hierarchical block's lock() goes up to the top block that has no parent, which is this.
class placed_top_block::root : public gr::top_block
{
public:
    explicit root(placed_top_block& owner) : gr::top_block("placing"), d_owner(owner) {}

    void lock() override { d_owner.lock(); }
    void unlock() override { d_owner.unlock(); }

private:
    placed_top_block& d_owner;
};

placed_top_block::placed_top_block(const gr::top_block_sptr& original, bool catch_exceptions,
                                   front_end program)
    : gr::top_block(original->name(), catch_exceptions),
      d_original(original),
      d_root(gnuradio::make_block_sptr<root>(*this)),
      d_placer(original->name(), std::move(program))
{
    d_root->connect(d_original);
}

placed_top_block::~placed_top_block()
{
    stop(); // The plan must outlive the threads.
    wait();
    d_root->disconnect(d_original);

    // A sender that outlives this flowgraph would throw once a twin that it knows has gone.
    scheduler::flat_graph rest{ d_wiring.streams, {} };
    std::copy_if(d_wiring.messages.begin(), d_wiring.messages.end(),
                 std::back_inserter(rest.messages), [](const gr::msg_edge& each) {
                     return std::dynamic_pointer_cast<block>(each.dst().block()) == nullptr;
                 });
    rewire(std::move(rest));
}

//! GNU Radio's disconnect_all() would leave the connections of messages.
void placed_top_block::rewire(scheduler::flat_graph next)
{
    using scheduler::for_each_missing;
    const scheduler::flat_graph last = std::exchange(d_wiring, std::move(next));
    for_each_missing(last.streams, d_wiring.streams, [&](auto... ends) { disconnect(ends...); });
    for_each_missing(last.messages, d_wiring.messages,
                     [&](auto... ends) { msg_disconnect(ends...); });
    for_each_missing(d_wiring.streams, last.streams, [&](auto... ends) { connect(ends...); });
    for_each_missing(d_wiring.messages, last.messages, [&](auto... ends) { msg_connect(ends...); });
}

//! Hold the placing mutex.
void placed_top_block::place()
{
    d_placer.place(scheduler::flatten(*d_root),
                   [this](scheduler::flat_graph next) { rewire(std::move(next)); });
}

void placed_top_block::before_start()
{
    const std::lock_guard lock(d_placing_mutex);
    if (!d_running) { // Otherwise start() is about to refuse.
        place();
        d_placer.begin_run();
    }
}

void placed_top_block::after_start()
{
    const std::lock_guard lock(d_placing_mutex);
    d_running = true;
    d_placer.show_counts();
}

void placed_top_block::after_wait()
{
    const std::lock_guard lock(d_placing_mutex);
    if (std::exchange(d_running, false)) {
        d_placer.end_run();
    }
}

void placed_top_block::lock()
{
    const std::lock_guard lock(d_placing_mutex);
    d_placer.pause();
    gr::top_block::lock();
    ++d_locks;
}

void placed_top_block::unlock()
{
    const std::lock_guard lock(d_placing_mutex);
    const bool restarts = d_locks == 1 && d_running;
    d_locks = std::max(d_locks - 1, 0);
    try {
        if (restarts) {
            place();
        }
    } catch (const std::exception&) {
        gr::top_block::unlock(); // It goes on as it was.
        d_placer.resume();
        throw;
    }
    gr::top_block::unlock();
    d_placer.resume();
    if (restarts) {
        d_placer.show_counts();
    }
}

std::string placed_top_block::report() const
{
    return d_placer.report([this] { return scheduler::flatten(*d_root); });
}

} // namespace gr::cldsp

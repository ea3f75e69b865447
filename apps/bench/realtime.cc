// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/sync_block.h>

#include <atomic>
#include <chrono>
#include <thread>

// How the blocks behave at a radio's pace, where delay and idle cores matter more than speed.

namespace gr::cldsp::bench {

namespace {

using clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

//! Lets items through at a steady rate, a packet at a time. A rate of 0 lets all through.
class pacemaker
{
public:
    pacemaker(double rate, int packet) : d_rate(rate), d_packet(packet) {}

    int next(int most)
    {
        if (d_rate == 0) {
            return most;
        }
        if (d_done == 0) {
            d_began = clock::now();
        }
        const int items = std::min(most, d_packet);
        d_done += items;
        std::this_thread::sleep_until(d_began + seconds(d_done / d_rate));
        return items;
    }

private:
    double d_rate;
    int d_packet;
    double d_done = 0;
    clock::time_point d_began;
};

//! Sends a level that the measurement can change.
class level_source : public gr::sync_block
{
public:
    explicit level_source(pacemaker pace)
        : gr::sync_block("level_source", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, sizeof(gr_complex))),
          d_pace(pace)
    {
    }

    int work(int most, gr_vector_const_void_star& /*in*/, gr_vector_void_star& out) override
    {
        const int items = d_pace.next(most);
        std::fill_n(static_cast<gr_complex*>(out[0]), items, gr_complex(level));
        return items;
    }

    std::atomic<float> level{ 0 };

private:
    pacemaker d_pace;
};

//! Shows the last level that reached it.
class level_sink : public gr::sync_block
{
public:
    explicit level_sink(pacemaker pace)
        : gr::sync_block("level_sink", gr::io_signature::make(1, 1, sizeof(gr_complex)),
                         gr::io_signature::make(0, 0, 0)),
          d_pace(pace)
    {
    }

    int work(int most, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        const int items = d_pace.next(most);
        level = static_cast<const gr_complex*>(in[0])[items - 1].real();
        return items;
    }

    std::atomic<float> level{ 0 };

private:
    pacemaker d_pace;
};

struct scene {
    pacemaker source;
    size_t filters;
    pacemaker sink;
    bool shared = false;
};

std::vector<gr::block_sptr> filters_for(const scene& what, const harness::target& on)
{
    std::optional<shared_context> scope;
    if (what.shared) {
        scope.emplace(on.device);
    }
    std::vector<gr::block_sptr> blocks(what.filters);
    for (gr::block_sptr& each : blocks) {
        each = fir_filter_ccf::make(1, harness::low_pass_taps(128), on.device, on.max_batch);
    }
    return blocks;
}

//! Changes the source's level and times how long the sink takes to see it.
void time_delay(const scene& what, const request& asked, row& line)
{
    const auto source = gnuradio::make_block_sptr<level_source>(what.source);
    const auto sink = gnuradio::make_block_sptr<level_sink>(what.sink);
    std::vector<gr::block_sptr> blocks = filters_for(what, asked.where);
    blocks.insert(blocks.begin(), source);
    blocks.push_back(sink);
    const harness::circuit made = harness::chain(blocks);
    const gr::top_block_sptr graph = gr::make_top_block("realtime");
    made.wire_into(*graph);

    graph->start();
    const harness::timing steady = harness::time_counter(
        [&] {
            made.throw_on_failure();
            return double(sink->nitems_read(0));
        },
        asked.plan);
    std::vector<double> delays;
    for (int change = 1; change <= 2 * asked.plan.repeats; ++change) {
        std::this_thread::sleep_for(std::chrono::microseconds(10'700)); // Out of step with launches
        const auto began = clock::now();
        source->level = float(change);
        while (sink->level < float(change) - 0.5F && !sink->detail()->done()) {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
        delays.push_back(1e3 * seconds(clock::now() - began).count());
    }
    graph->stop();
    graph->wait();
    made.throw_on_failure();
    line.value = harness::spread::of(delays);
    line.extras[host_cores] = steady.host_cores;
}

measurement delay_of(const std::string& name, const std::string& title, const scene& what)
{
    return { { "Delay from source to sink", "realtime/" + name, title, "ms" },
             [what](const request& asked, row& line) { time_delay(what, asked, line); } };
}

} // namespace

std::vector<measurement> realtime_measurements()
{
    const pacemaker unpaced(0, 0);
    const pacemaker radio(20e6, 2000);
    const pacemaker audio(48e3, 480);
    return {
        delay_of("four-filters", "20 MS/s source, four 128-tap filters", { radio, 4, unpaced }),
        delay_of("four-filters-shared", "The same, shared context", { radio, 4, unpaced, true }),
        delay_of("slow-sink", "Unpaced source, one filter, 48 kS/s sink", { unpaced, 1, audio }),
    };
}

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/throttle.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/sync_block.h>

#include <atomic>
#include <chrono>
#include <ctime>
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

std::vector<gr::block_sptr> filters_for(const scene& what, const harness::side& from)
{
    std::optional<shared_context> scope;
    if (what.shared && from.on) {
        scope.emplace(from.on->device);
    }
    std::vector<gr::block_sptr> blocks(what.filters);
    for (gr::block_sptr& each : blocks) {
        each = long_filter(from, harness::low_pass_taps(128));
    }
    return blocks;
}

struct lag {
    harness::spread milliseconds;
    double host_cores;
};

//! Changes the source's level and times how long the sink takes to see it.
lag time_delay(const scene& what, std::vector<gr::block_sptr> blocks, const request& asked)
{
    const auto source = gnuradio::make_block_sptr<level_source>(what.source);
    const auto sink = gnuradio::make_block_sptr<level_sink>(what.sink);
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
        std::this_thread::sleep_for(
            std::chrono::microseconds(10'700)); // Not a multiple of launches' period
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
    return { harness::spread::of(delays), steady.host_cores };
}

/*!
 * A radio into the scanner. Its delay is the age of what the slowest channel last delivered, at its
 * worst in each repeat.
 */
void time_scanner(int channels, double rate, const request& asked, row& line)
{
    const harness::circuit made = harness::scanner_workload(channels).ours(asked.where);
    const auto source = gr::blocks::null_source::make(sizeof(gr_complex));
    const auto radio = gr::blocks::throttle::make(sizeof(gr_complex), rate);
    const gr::top_block_sptr graph = gr::make_top_block("scanner");
    made.wire_into(*graph);
    graph->connect(source, 0, radio, 0);
    graph->connect(radio, 0, made.blocks.front(), 0);
    for (const harness::endpoint& end : made.outputs) {
        graph->connect(end.block, end.port, gr::blocks::null_sink::make(sizeof(float)), 0);
    }

    graph->start();
    std::this_thread::sleep_for(seconds(10 * asked.plan.seconds));
    const auto sent = [&] { return double(radio->nitems_written(0)) / rate; };
    const double sent_before = sent();
    const auto measured = clock::now();
    const std::clock_t processor = std::clock();
    std::vector<double> delays(asked.plan.repeats);
    for (double& worst : delays) {
        for (const auto end = clock::now() + seconds(asked.plan.seconds); clock::now() < end;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            uint64_t least = UINT64_MAX;
            for (const harness::endpoint& each : made.outputs) {
                least = std::min(least, each.block->nitems_written(0));
            }
            const double delivered = 3.0 * channels * double(least) / rate;
            worst = std::max(worst, 1e3 * (sent() - delivered));
        }
    }
    const double elapsed = seconds(clock::now() - measured).count();
    line.extras[host_cores] = double(std::clock() - processor) / CLOCKS_PER_SEC / elapsed;
    line.extras[kept_up] = 100 * (sent() - sent_before) / elapsed;
    graph->stop();
    graph->wait();
    made.throw_on_failure();
    line.value = harness::spread::of(delays);
}

measurement scanner_of(int channels, int megasamples)
{
    return { { "Delay from source to sink", "realtime/scanner-" + std::to_string(channels),
               std::to_string(megasamples) + " MS/s throttle, scanner of " +
                   std::to_string(channels) + " channels",
               "ms" },
             [=](const request& asked, row& line) {
                 time_scanner(channels, 1e6 * megasamples, asked, line);
             } };
}

measurement delay_of(const std::string& name, const std::string& title, const scene& what)
{
    return { { "Delay from source to sink", "realtime/" + name, title, "ms" },
             [what](const request& asked, row& line) {
                 const lag ours = time_delay(what, filters_for(what, { asked.where }), asked);
                 line.value = ours.milliseconds;
                 line.extras[host_cores] = ours.host_cores;
                 if (asked.with_stock) {
                     line.extras[stock_default] =
                         time_delay(what, filters_for(what, {}), asked).milliseconds.median;
                 }
             } };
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
        scanner_of(50, 2),
        scanner_of(100, 20),
    };
}

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/timing.h"

#include "harness/checking.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/buffer.h>
#include <gnuradio/sync_block.h>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <optional>
#include <thread>

namespace gr::cldsp::harness {

namespace {

using seconds = std::chrono::duration<double>;

constexpr int most_warm_ups = 8;

//! Noise for ever, written once round the ring or all the time. Real values, since some hardware is
//! faster on zeros.
class endless_source : public gr::sync_block
{
public:
    endless_source(size_t item_size, element kind, unsigned seed, bool writing)
        : gr::sync_block("endless_source", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, int(item_size))),
          d_item_size(item_size),
          d_writing(writing),
          d_pattern(noise(std::max<size_t>((256 << 10) / item_size, 1) * item_size, kind, seed))
    {
    }

    int work(int items, gr_vector_const_void_star& /*in*/, gr_vector_void_star& out) override
    {
        if (d_writing || nitems_written(0) < uint64_t(detail()->output(0)->bufsize())) {
            fill(out[0], items);
        }
        return items;
    }

private:
    void fill(void* place, size_t items) const
    {
        const size_t size = items * d_item_size;
        for (size_t done = 0; done < size; done += d_pattern.size()) {
            std::memcpy(static_cast<char*>(place) + done, d_pattern.data(),
                        std::min(d_pattern.size(), size - done));
        }
    }

    const size_t d_item_size;
    const bool d_writing;
    const bytes d_pattern;
};

void enlarge(gr::block& writer, size_t ring_bytes)
{
    if (ring_bytes > 0 && writer.output_signature()->max_streams() != 0) {
        writer.set_min_output_buffer(
            long(ring_bytes / writer.output_signature()->sizeof_stream_item(0)));
    }
}

double resident_bytes()
{
    size_t total_pages = 0;
    size_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
    return double(resident_pages) * double(sysconf(_SC_PAGESIZE));
}

//! The time that has passed, what our blocks have spent of it, and the memory that they hold.
struct time_spent {
    explicit time_spent(const circuit& made)
    {
        for (const gr::block_sptr& each : made.blocks) {
            if (const auto* const ours = dynamic_cast<const block*>(each.get())) {
                const block_stats stats = ours->stats();
                in_kernels += stats.kernel_seconds;
                in_transfers += stats.transfer_seconds;
                buffer_bytes += double(stats.buffer_bytes);
                bytes_up += double(stats.bytes_to_device);
                bytes_down += double(stats.bytes_from_device);
                items += stats.mean_batch * double(stats.calls);
            }
        }
        now = std::chrono::steady_clock::now();
    }

    std::chrono::steady_clock::time_point now;
    double in_kernels = 0;
    double in_transfers = 0;
    double buffer_bytes = 0;
    double bytes_up = 0;
    double bytes_down = 0;
    double items = 0;
};

//! Stops the flowgraph however the measurement ends.
struct running {
    explicit running(gr::top_block& started) : graph(started) { graph.start(); }
    running(const running&) = delete;
    running& operator=(const running&) = delete;

    ~running()
    {
        graph.stop();
        graph.wait();
    }

    gr::top_block& graph;
};

void require_running(const circuit& made, const gr::block& any)
{
    if (any.detail()->done()) {
        made.throw_on_failure();
        throw std::runtime_error("the flowgraph ended by itself");
    }
}

} // namespace

spread spread::of(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return { values.at(values.size() / 2), values.front(), values.back() };
}

timing time_counter(const std::function<double()>& count, const timing_plan& plan)
{
    struct reading {
        std::chrono::steady_clock::time_point time;
        std::clock_t processor;
        double total;
        double resident_bytes;
    };
    // Totals move in steps of a whole launch, so each reading is taken just after a step.
    const auto read_after = [&](double pause) {
        std::this_thread::sleep_for(seconds(pause));
        const double before = count();
        double total = before;
        while ((total = count()) == before) {
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
        return reading{ std::chrono::steady_clock::now(), std::clock(), total, resident_bytes() };
    };

    std::vector<reading> readings{ read_after(plan.seconds) };
    std::vector<double> rates;
    for (int dropped = 0; int(rates.size()) < plan.repeats;) {
        const reading before = readings.back();
        const reading& next = readings.emplace_back(read_after(plan.seconds));
        rates.push_back((next.total - before.total) / seconds(next.time - before.time).count());
        // A wide flowgraph takes a while to open its windows, which is part of the warm-up.
        while (rates.back() > 1.2 * rates.front() && dropped++ < most_warm_ups) {
            rates.erase(rates.begin());
            readings.erase(readings.begin());
        }
    }
    const reading& first = readings.front();
    const reading& last = readings.back();
    return { spread::of(rates),
             double(last.processor - first.processor) / CLOCKS_PER_SEC /
                 seconds(last.time - first.time).count(),
             first.resident_bytes, last.resident_bytes };
}

timing time_running(gr::top_block& graph, const circuit& made, const timing_plan& plan,
                    const std::function<double()>& count)
{
    const running scope(graph);
    return time_counter(
        [&] {
            require_running(made, *made.blocks.front());
            return count();
        },
        plan);
}

timing time_flowgraph(const workload& work, const circuit& made, const timing_plan& plan)
{
    const gr::top_block_sptr graph = gr::make_top_block("timing");
    made.wire_into(*graph);
    for (const gr::block_sptr& each : made.blocks) {
        enlarge(*each, plan.ring_bytes);
    }
    for (size_t i = 0; i < made.inputs.size(); ++i) {
        const auto source = gnuradio::make_block_sptr<endless_source>(
            made.input_item_size(i), work.input, i + 1, plan.writing_sources);
        enlarge(*source, plan.ring_bytes);
        for (const endpoint& end : made.inputs[i]) {
            graph->connect(source, 0, end.block, end.port);
        }
    }
    for (size_t i = 0; i < made.outputs.size(); ++i) {
        graph->connect(made.outputs[i].block, made.outputs[i].port,
                       gr::blocks::null_sink::make(made.output_item_size(i)), 0);
    }

    // A block consumes items only when it has finished with them.
    const bool source = made.inputs.empty();
    const endpoint& counted = source ? made.outputs.at(0) : made.inputs[0][0];
    const double samples_per_item =
        double(source ? made.output_item_size(0) : made.input_item_size(0)) / work.sample_bytes;
    const running scope(*graph);
    std::optional<time_spent> before;
    timing result = time_counter(
        [&] {
            if (!before) { // The warm-up is over.
                before.emplace(made);
            }
            require_running(made, *counted.block);
            return samples_per_item * double(source ? counted.block->nitems_written(counted.port)
                                                    : counted.block->nitems_read(counted.port));
        },
        plan);
    const time_spent after(made);
    const time_spent start = before.value_or(after);
    result.buffer_bytes = after.buffer_bytes;
    if (after.items > 0) {
        const double runs = result.samples_per_second.median / samples_per_item / after.items;
        result.bytes_up = runs * after.bytes_up;
        result.bytes_down = runs * after.bytes_down;
    }
    // Only the sum is exact. The split is an estimate that each new sample revises for all time.
    if (const double total = after.in_kernels + after.in_transfers; total > 0) {
        const double busy = (total - start.in_kernels - start.in_transfers) /
                            seconds(after.now - start.now).count();
        result.in_kernels = busy * after.in_kernels / total;
        result.in_transfers = busy * after.in_transfers / total;
    }
    return result;
}

} // namespace gr::cldsp::harness

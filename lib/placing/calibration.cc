// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/calibration.h"

#include "blocks/loops/costas_design.h"
#include "graph/sizes.h"
#include "ops/elementwise/elementwise.h"
#include "ops/filters/fir.h"
#include "ops/port_buffers.h"
#include "ops/spectra/fft.h"
#include "scheduler/ring.h"

#include <gnuradio/blocks/copy.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/cldsp/error.h>
#include <gnuradio/filter/fir_filter.h>
#include <gnuradio/top_block.h>

#include <sched.h>

#include <cstring>
#include <thread>

namespace gr::cldsp {

namespace {

constexpr double probe_seconds = 0.03;
constexpr size_t probe_taps = 64;
constexpr size_t probe_points = 1024;
constexpr size_t probe_loop_samples = 8192;

//! Of one output of stock's filter with that many taps, where table/costs.py was measured.
constexpr double reference_filter_seconds = 10e-9;

price clocks()
{
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return {
        std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(),
        double(used.tv_sec) + 1e-9 * double(used.tv_nsec)
    };
}

price less(const price& whole, const price& part)
{
    const double core_seconds = std::max(whole.core_seconds - part.core_seconds, 0.0);
    return { std::max(whole.seconds - part.seconds, core_seconds / ideal_costs().cores),
             core_seconds };
}

//! The fastest call's time, since other programs can only add to that, and the mean use of cores.
template <class Work>
price price_of(const Work& work)
{
    work();
    const price began = clocks();
    price now = began;
    double fastest = INFINITY;
    double calls = 0;
    for (; calls < 3 || now.seconds < began.seconds + probe_seconds; ++calls) {
        work();
        const price last = std::exchange(now, clocks());
        fastest = std::min(fastest, now.seconds - last.seconds);
    }
    return { fastest, (now.core_seconds - began.core_seconds) / calls };
}

//! Of one launch that is waited for with `launches` - 1 others.
price price_of_op(ops::op& op, const opencl::queue& queue, size_t inputs, int launches)
{
    const ops::amount size = op.shape().launch_of(inputs);
    op.reserve(size);
    const ops::job_buffers buffers(queue, op.shape(), size);
    return price_of([&] {
               for (int i = 0; i < launches; ++i) {
                   op.run(buffers.of(size));
               }
               queue.finish();
           }) *
           (1.0 / launches);
}

double host_slowness()
{
    constexpr size_t outputs = 4096;
    gr::filter::kernel::fir_filter_ccf filter(std::vector(probe_taps, 1.0F));
    std::vector<gr_complex> samples(outputs + 2 * probe_taps, 1);
    std::vector<gr_complex> sums(outputs);
    const price filtering =
        price_of([&] { filter.filterN(sums.data(), &samples[probe_taps], outputs); });
    return filtering.seconds / outputs / reference_filter_seconds;
}

double scheduler_byte_seconds()
{
    // Each of these edges counts once for its writer and once for its reader.
    constexpr int edges = 5;
    constexpr size_t bytes = size_t{ 16 } << 20;
    const gr::top_block_sptr graph = gr::make_top_block("calibration");
    const auto head = gr::blocks::head::make(8, bytes / 8);
    graph->connect(gr::blocks::null_source::make(8), 0, head, 0);
    gr::block_sptr last = head;
    for (int edge = 1; edge < edges; ++edge) {
        const gr::block_sptr next = edge + 1 < edges ? gr::block_sptr(gr::blocks::copy::make(8))
                                                     : gr::blocks::null_sink::make(8);
        graph->connect(std::exchange(last, next), 0, next, 0);
    }
    const price passing = price_of([&] {
        head->reset();
        graph->run();
    });
    return passing.core_seconds / (2.0 * edges * bytes);
}

void measure_kernels(machine_costs& found, const std::shared_ptr<opencl::context>& where,
                     size_t bytes)
{
    const opencl::queue queue(where);
    const size_t samples = bytes / sizeof(ops::complex);
    const ops::element_type type = ops::type_of<ops::complex>;
    ops::elementwise stream(queue, { "conjugate", ops::formula::map, type, type }, 1);
    ops::fir_design design{ ops::samples::complex, std::vector<ops::complex>(probe_taps, 1) };
    design.method = ops::fir_design::direct_form;
    ops::fir filter(queue, design);
    ops::fft transform(queue, ops::samples::complex, probe_points, true, {}, false);

    found.launch = price_of_op(stream, queue, 1, 32);
    const price streaming = less(price_of_op(stream, queue, samples, 4), found.launch);
    found.memory_byte = streaming * (0.5 / double(bytes));
    // Arithmetic and memory overlap on a GPU, so no less than a quarter of the time is left to it.
    const auto arithmetic = [&](ops::op& op, size_t inputs) {
        const price all = less(price_of_op(op, queue, inputs, 2), found.launch);
        return all * std::max(1 - streaming.seconds / std::max(all.seconds, 1e-9), 0.25);
    };
    const price summing = arithmetic(filter, samples);
    found.product = summing * (1.0 / double(2 * probe_taps * samples));
    found.stage = arithmetic(transform, samples / probe_points) *
                  (1 / (double(samples) * std::log2(probe_points)));
    ops::loop costas(queue, costas_design(4, false).design());
    const size_t turns = costas.fit({ probe_loop_samples, probe_loop_samples }).inputs;
    found.loop_step = less(price_of_op(costas, queue, turns, 1), found.launch) *
                      (1 / (costas_steps * double(turns)));
    found.kernels_use_host = where->device().type == opencl::device_type::cpu ||
                             summing.core_seconds > 1.5 * summing.seconds;
}

void measure_transfers(machine_costs& found, const std::shared_ptr<opencl::context>& where,
                       opencl::strategy kind, size_t bytes)
{
    // A ring is larger than a launch, and so is less likely to be in the host's cache.
    constexpr size_t launches = 3;
    const std::shared_ptr<char> ring = scheduler::mapped_twice(launches * bytes);
    std::memset(ring.get(), 0, launches * bytes);
    const opencl::queue queue(where);
    const std::unique_ptr<opencl::transfer> mover = opencl::make_transfer(queue, kind);
    mover->reserve(bytes, bytes);
    mover->attach({ { ring.get(), launches * bytes } });
    const opencl::buffer memory(queue, bytes, mover->buffer_placement());

    size_t turn = 0;
    const auto price_of_round = [&](size_t up, size_t down, size_t pieces) {
        return price_of([&] {
            char* const host = ring.get() + turn++ % launches * bytes;
            std::vector<opencl::piece> there;
            std::vector<opencl::piece> back;
            for (size_t i = 0; i < pieces; ++i) {
                there.push_back({ host + i * 4096, &memory, i * 4096, up });
                back.push_back({ host + i * 4096, &memory, i * 4096, down });
            }
            mover->upload(there, nullptr);
            mover->start_download(back, nullptr);
            mover->finish_download();
        });
    };
    found.round = price_of_round(64, 64, 1);
    found.transfer = less(price_of_round(64, 64, 9), found.round) * (1.0 / 16);
    found.upload_byte = less(price_of_round(bytes, 64, 1), found.round) * (1 / double(bytes));
    found.download_byte = less(price_of_round(64, bytes, 1), found.round) * (1 / double(bytes));
    if (kind == opencl::strategy::in_place) { // Items only pass from one core's cache to another's.
        found.upload_byte = found.download_byte = found.memory_byte;
    }
}

} // namespace

machine_costs ideal_costs()
{
    cpu_set_t allowed;
    machine_costs found;
    found.cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : int(std::thread::hardware_concurrency());
    return found;
}

machine_costs measure_costs(const std::shared_ptr<opencl::context>& where, opencl::strategy kind)
{
    machine_costs found = ideal_costs();
    const size_t bytes = port_bytes(where->device());
    found.launch_bytes = double(bytes);
    found.host_slowness = host_slowness();
    measure_kernels(found, where, bytes);
    try {
        measure_transfers(found, where, kind, bytes);
    } catch (const device_error&) {
        if (kind != opencl::strategy::direct) {
            throw;
        }
        measure_transfers(found, where, opencl::strategy::staged, bytes); // As a pipeline would.
    }
    found.scheduler_byte = scheduler_byte_seconds();
    // Another program on the core's second thread can slow every call for a while.
    found.host_slowness = std::min(found.host_slowness, host_slowness());
    return found;
}

} // namespace gr::cldsp

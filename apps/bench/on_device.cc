// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"
#include "harness/checking.h"
#include "opencl/selector.h"
#include "ops/channelizer.h"
#include "ops/elementwise.h"
#include "ops/fft.h"
#include "ops/fir.h"
#include "ops/power_spectrum.h"
#include "ops/workspace.h"
#include "ops/xengine.h"

#include <gnuradio/cldsp/multiply.h>

#include <chrono>

namespace gr::cldsp::bench {

namespace {

using op_maker = std::function<std::unique_ptr<ops::op>(const opencl::queue&)>;

//! A queue on the device that blocks would take, so that the same settings choose it.
opencl::queue queue_for(const request& asked)
{
    const std::string name = multiply_ff::make(1, asked.where.device, 1)->device_name();
    const std::string& selector = asked.where.device.empty() ? name : asked.where.device;
    return opencl::queue(std::make_shared<opencl::context>(opencl::select_device(selector)));
}

//! Calls of `step` a second. It must wait for the device.
harness::spread time_steps(const harness::timing_plan& plan, const std::function<void()>& step)
{
    using clock = std::chrono::steady_clock;
    step();
    std::vector<double> rates;
    for (int repeat = 0; repeat < plan.repeats; ++repeat) {
        const auto began = clock::now();
        double steps = 0;
        std::chrono::duration<double> elapsed{};
        while (elapsed.count() < plan.seconds) {
            step();
            ++steps;
            elapsed = clock::now() - began;
        }
        rates.push_back(steps / elapsed.count());
    }
    return harness::spread::of(rates);
}

void fill_with_noise(const opencl::buffer& memory, harness::element kind)
{
    const harness::bytes pattern = harness::noise(size_t{ 16 } << 20, kind, 1);
    for (size_t done = 0; done < memory.size(); done += pattern.size()) {
        memory.store(pattern.data(), std::min(pattern.size(), memory.size() - done), done);
    }
}

struct op_case {
    std::string name;
    std::string title;
    op_maker make;
    size_t samples_per_item = 1; //!< Summed over the inputs where the rate is
    size_t inputs = 1;           //!< Where the op leaves their number open
    harness::element input = harness::element::f32;
};

void time_op(const op_case& what, const request& asked, row& line)
{
    const opencl::queue queue = queue_for(asked);
    const std::unique_ptr<ops::op> op = what.make(queue);
    // Far more than any cache holds, so that this measures the device's memory.
    const size_t samples = size_t{ 1 } << (queue.device().discrete() ? 26 : 22);
    const ops::amount capacity = ops::workspace::choose_capacity(
        op->shape(), queue.device(), std::max<size_t>(samples / what.samples_per_item, 1));
    op->reserve(capacity);
    const ops::workspace space(queue, op->shape(), capacity, what.inputs,
                               opencl::placement::device);
    fill_with_noise(*space.inputs().front().memory, what.input);

    const ops::job work{ space.inputs(), space.outputs(), op->fit(capacity) };
    const int launches = queue.device().discrete() ? 4 : 1;
    const harness::spread steps = time_steps(asked.plan, [&] {
        for (int i = 0; i < launches; ++i) {
            op->run(work);
        }
        queue.finish();
    });
    line.value = scaled(steps, 1e-9 * launches * double(work.size.inputs * what.samples_per_item));
}

void time_bus(const request& asked, row& line)
{
    const opencl::queue queue = queue_for(asked);
    const size_t size = size_t{ 16 } << 20;
    const opencl::mapped_buffer pinned(queue, opencl::buffer(queue, size, opencl::placement::host),
                                       CL_MAP_READ | CL_MAP_WRITE);
    const opencl::buffer memory(queue, size);
    opencl::kernel empty(queue, "kernel void nothing(global char* data) {}", {}, "nothing");
    const harness::spread trips = time_steps(asked.plan, [&] {
        queue.write(memory, 0, pinned.data(), size);
        empty.launch(1, { { memory, 0 } });
        memory.load(pinned.data(), size);
    });
    line.value = scaled(trips, 1e-6 * double(size) / sizeof(gr_complex));
}

template <class Op, class... Arguments>
op_maker maker(Arguments... arguments)
{
    return [=](const opencl::queue& queue) { return std::make_unique<Op>(queue, arguments...); };
}

ops::fir_design filter(size_t taps, int decimation = 1,
                       const std::vector<long double>& centres = {})
{
    const std::vector<float> values = harness::low_pass_taps(taps);
    ops::fir_design design;
    design.taps.assign(values.begin(), values.end());
    design.decimation = decimation;
    design.centres = centres;
    return design;
}

std::vector<op_case> op_cases()
{
    const ops::formula product{ "complex_multiply", ops::formula::fold, ops::type_of<gr_complex>,
                                ops::type_of<gr_complex> };
    const auto fft = [](int size) {
        return maker<ops::fft>(ops::samples::complex, size, true, std::vector<float>(size, 0.5F),
                               true);
    };
    const ops::channelizer_design bank{ 64, 64, harness::low_pass_taps(2048, 64) };
    const ops::array_shape array{ 256, 2, 64, 2048, ops::sample_format::ci8 };
    return {
        { "multiply", "Multiply, two inputs", maker<ops::elementwise>(product, 1), 1, 2 },
        { "fft-1024", "FFT 1024, window and shift", fft(1024), 1024 },
        { "fft-65536", "FFT 65536, window and shift", fft(65536), 65536 },
        { "filter-16", "Filter, 16 taps", maker<ops::fir>(filter(16)) },
        { "filter-64", "Filter, 64 taps", maker<ops::fir>(filter(64)) },
        { "filter-1024", "Filter, 1024 taps", maker<ops::fir>(filter(1024)) },
        { "filter-16384", "Filter, 16384 taps", maker<ops::fir>(filter(16384)) },
        { "translating", "Translating filter, 1024 taps, decimation 16",
          maker<ops::fir>(filter(1024, 16, { 0.1L })) },
        { "tuners", "16 tuners, 1024 taps, decimation 64",
          maker<ops::fir>(filter(1024, 64, std::vector<long double>(16, 0.1L))) },
        { "power-spectrum", "Power spectrum 4096, average 16",
          maker<ops::power_spectrum>(4096, std::vector<float>(), 0, 16, true, false) },
        { "channelizer", "Channelizer, 64 channels, 2048 taps", maker<ops::channelizer>(bank) },
        { "xengine", "X-engine, 512 inputs, 64 channels, ci8, all inputs",
          maker<ops::xengine>(array), 512 * 64, 1, harness::element::i8 },
    };
}

} // namespace

std::vector<measurement> device_measurements()
{
    std::vector<measurement> all{
        { { "The ceiling for one block", "bus/round-trip",
            "Pinned write, empty kernel and read of 16 MiB", "MS/s" },
          time_bus },
    };
    for (const op_case& what : op_cases()) {
        all.push_back(
            { { "With the data on the device", "device/" + what.name, what.title, "GS/s" },
              [what](const request& asked, row& line) { time_op(what, asked, line); } });
    }
    return all;
}

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"
#include "harness/checking.h"
#include "opencl/selector.h"
#include "ops/arrays/xengine.h"
#include "ops/correlators/delay_finder.h"
#include "ops/elementwise/elementwise.h"
#include "ops/filters/channelizer.h"
#include "ops/filters/fir.h"
#include "ops/spectra/fft.h"
#include "ops/spectra/power_spectrum.h"
#include "ops/workspace.h"

#include <gnuradio/cldsp/multiply.h>

#include <algorithm>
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
    op_maker make;
    harness::workload proof;     //!< The same op at the same size in a block, which can be checked
    size_t samples_per_item = 1; //!< Summed over the inputs where the rate is
    size_t inputs = 1;           //!< Where the op leaves their number open
    harness::element input = harness::element::f32;
};

void time_op(const op_case& what, const request& asked, row& line)
{
    require_right_answer(what.proof, asked);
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
    line.extras[device_memory] = double(queue.allocated_bytes()) / mebibyte;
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

op_case filter_case(size_t taps)
{
    return { "filter-" + std::to_string(taps), maker<ops::fir>(filter(taps)),
             harness::filter_workload(taps) };
}

op_case fft_case(int size)
{
    return { "fft-" + std::to_string(size),
             maker<ops::fft>(ops::samples::complex, size, true, std::vector<float>(size, 0.5F),
                             true),
             harness::fft_workload(size, true, true), size_t(size) };
}

op_case channelizer_case(const std::string& name, size_t channels)
{
    const size_t taps = 32 * channels;
    const ops::channelizer_design bank{ channels, channels,
                                        harness::low_pass_taps(taps, double(channels)) };
    return { name, maker<ops::channelizer>(bank),
             harness::channelizer_workload(int(channels), taps) };
}

op_case xengine_case(const std::string& name, int antennas)
{
    constexpr int channels = 64;
    const ops::array_shape array{ antennas, 2, channels, 2048, ops::sample_format::ci8 };
    return { name,
             maker<ops::xengine>(array),
             harness::xengine_workload(antennas, 2, channels, 100, "ci8"),
             size_t(antennas) * 2 * channels,
             1,
             harness::element::i8 };
}

std::vector<op_case> usual_cases()
{
    const std::vector<harness::workload> all = harness::catalogue();
    const auto named = [&](const std::string& name) {
        return all.at(std::find_if(all.begin(), all.end(),
                                   [&](const auto& each) { return each.name == name; }) -
                      all.begin());
    };
    const ops::formula product{ "complex_multiply", ops::formula::fold, ops::type_of<gr_complex>,
                                ops::type_of<gr_complex> };
    return {
        { "multiply", maker<ops::elementwise>(product, 1), named("multiply_cc"), 1, 2 },
        fft_case(1024),
        fft_case(65536),
        filter_case(64),
        filter_case(1024),
        filter_case(16384),
        { "translating", maker<ops::fir>(filter(1024, 16, { 0.1L })),
          named("freq_xlating_fir_filter_ccf") },
        { "tuners", maker<ops::fir>(filter(1024, 64, std::vector<long double>(16, 0.1L))),
          named("ddc_bank_ccf") },
        { "power-spectrum",
          maker<ops::power_spectrum>(4096, std::vector<float>(), 0, 16, true, false),
          named("power_spectrum_cf") },
        channelizer_case("channelizer", 64),
        { "correlator", maker<ops::delay_finder>(ops::samples::complex, 4, 8192, 512, 1, false),
          named("xcorrelate_c") },
        xengine_case("xengine", 256),
    };
}

//! The X-engine's usual size is near its limit, so it has a pair of its own.
std::vector<op_case> tenfold_cases()
{
    return { filter_case(10240), fft_case(10240), channelizer_case("channelizer-640", 640),
             xengine_case("xengine-32", 32), xengine_case("xengine-320", 320) };
}

} // namespace

std::vector<measurement> device_measurements()
{
    std::vector<measurement> all{
        { { "The ceiling for one block", "bus/round-trip",
            "Pinned write, empty kernel and read of 16 MiB", "MS/s" },
          time_bus },
    };
    const auto add = [&](const char* section, const char* prefix,
                         const std::vector<op_case>& cases) {
        for (const op_case& what : cases) {
            all.push_back(
                { { section, prefix + what.name, what.proof.title, "GS/s" },
                  [what](const request& asked, row& line) { time_op(what, asked, line); } });
        }
    };
    add("With the data on the device", "device/", usual_cases());
    add("The same at ten times the size", "growth/", tenfold_cases());
    return all;
}

} // namespace gr::cldsp::bench

// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "graph/sizes.h"
#include "harness/catalogue.h"
#include "harness/checking.h"
#include "opencl/selector.h"
#include "ops/arrays/beamformer.h"
#include "ops/arrays/xengine.h"
#include "ops/correlators/code_search.h"
#include "ops/correlators/delay_finder.h"
#include "ops/elementwise/elementwise.h"
#include "ops/filters/channelizer.h"
#include "ops/filters/fir.h"
#include "ops/filters/fractional.h"
#include "ops/port_buffers.h"
#include "ops/recurrences/squelch.h"
#include "ops/spectra/fft.h"
#include "ops/spectra/power_spectrum.h"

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

//! Complex noise that is 100 dB down, but for the first 1000 samples of each `period`.
harness::bytes bursts(size_t bytes, size_t period)
{
    std::vector<float> values =
        harness::values_of<float>(harness::noise(bytes, harness::element::f32, 1));
    for (size_t i = 0; i < values.size(); ++i) {
        values[i] *= i / 2 % period < 1000 ? 1 : 1e-5F;
    }
    return harness::bytes_of(values);
}

void fill(const opencl::buffer& memory, const harness::bytes& pattern)
{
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
    size_t burst_period = 0; //!< If not 0, the input is bursts and not steady noise.
};

void time_op(const op_case& what, const request& asked, row& line)
{
    require_right_answer(what.proof, asked);
    const opencl::queue queue = queue_for(asked);
    const std::unique_ptr<ops::op> op = what.make(queue);
    op->connect(what.inputs, 1);
    // Far more than any cache holds, so that this measures the device's memory.
    const size_t samples = size_t{ 1 } << (queue.device().discrete() ? 26 : 22);
    const ops::amount capacity = launch_alone(op->shape(), queue.device(),
                                              std::max<size_t>(samples / what.samples_per_item, 1));
    op->reserve(capacity);
    const ops::job_buffers buffers(queue, op->shape(), capacity);
    const ops::job work = buffers.of(op->fit(capacity));
    constexpr size_t pattern_bytes = size_t{ 16 } << 20;
    fill(*work.inputs.front().memory, what.burst_period > 0
                                          ? bursts(pattern_bytes, what.burst_period)
                                          : harness::noise(pattern_bytes, what.input, 1));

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

constexpr size_t bus_bytes = size_t{ 16 } << 20;

//! Round trips a second, in which so many bytes go each way.
harness::spread time_trips(const request& asked, size_t up, size_t down)
{
    const opencl::queue queue = queue_for(asked);
    const size_t size = bus_bytes;
    const opencl::mapped_buffer pinned(queue, opencl::buffer(queue, size, opencl::placement::host),
                                       CL_MAP_READ | CL_MAP_WRITE);
    const opencl::buffer memory(queue, size);
    opencl::kernel empty(queue, "kernel void nothing(global char* data) {}", {}, "nothing");
    return time_steps(asked.plan, [&] {
        queue.write(memory, 0, pinned.data(), up);
        empty.launch(1, { { memory, 0 } });
        memory.load(pinned.data(), down);
    });
}

void time_bus(const request& asked, row& line)
{
    line.value = scaled(time_trips(asked, bus_bytes, bus_bytes),
                        1e-6 * double(bus_bytes) / sizeof(gr_complex));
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

op_case translating_case()
{
    return { "translating", maker<ops::fir>(filter(1024, 16, { 0.1L })),
             harness::workload_named("freq_xlating_fir_filter_ccf") };
}

//! Overlap-save makes the quiet outputs near each burst again, as direct sums.
op_case with_bursts(op_case what, size_t period)
{
    what.name += "-bursts-" + std::to_string(period);
    std::string& title = what.proof.title;
    title = title.substr(0, title.find(" taps")) + " taps, a burst every " + std::to_string(period);
    what.burst_period = period;
    return what;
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

//! Its rate counts each code at each Doppler.
op_case search_case()
{
    op_case what{ "code-search",
                  maker<ops::code_search>(harness::search_codes(), harness::search_rate,
                                          harness::search_dopplers(), 1, 1),
                  harness::workload_named("code_search"), size_t{ 32 } * 81 };
    what.proof.title += ", all cells";
    return what;
}

op_case resampler_case(const std::string& name, size_t taps)
{
    const std::vector<float> values = harness::low_pass_taps(taps, 35);
    const ops::fractional_design design{
        ops::samples::complex, 32, { values.begin(), values.end() }, false, 32 * 160.0 / 147
    };
    op_case what{ name, maker<ops::fractional>(design),
                  harness::workload_named("pfb_arb_resampler_ccf") };
    what.proof.title += ", " + std::to_string(taps) + " taps";
    return what;
}

op_case agc_case(const std::string& name, size_t channels)
{
    op_case what{ name,
                  maker<ops::scanned>(ops::agc_recurrence(ops::type_of<gr_complex>), channels,
                                      std::vector<opencl::argument>{ 0.01F, 1.0F, 65536.0F }),
                  harness::workload_named("agc_cc"), channels };
    what.proof.title += channels > 1 ? ", " + std::to_string(channels) + " channels" : "";
    return what;
}

std::vector<op_case> scan_cases()
{
    using harness::workload_named;
    const auto smoothing = ops::iir_design::one_pole(0.01);
    const ops::iir_design low_pass{ { 0.02, 0.04, 0.02 }, { 1.56, -0.64 } };
    return {
        { "one-pole", maker<ops::linear>(ops::linear::filter, ops::samples::complex, smoothing, 1),
          workload_named("single_pole_iir_filter_cc") },
        { "iir", maker<ops::linear>(ops::linear::filter, ops::samples::real, low_pass, 1),
          workload_named("iir_filter_ffd") },
        { "rms", maker<ops::linear>(ops::linear::rms, ops::samples::complex, smoothing, 1),
          workload_named("rms_cf") },
        agc_case("agc", 1),
        { "squelch", maker<ops::squelch>(ops::samples::complex, -10, 0.01, 0, false, 1),
          workload_named("pwr_squelch_cc") },
        { "threshold",
          maker<ops::scanned>(ops::threshold_recurrence(), 1,
                              std::vector<opencl::argument>{ -0.9F, 0.9F }),
          workload_named("threshold_ff") },
        { "modulator",
          maker<ops::scanned>(ops::modulator_recurrence(), 1,
                              std::vector<opencl::argument>{ ops::fine_of(0.01), 1.0F, 1U }),
          workload_named("frequency_modulator_fc") },
    };
}

std::vector<op_case> usual_cases()
{
    const auto named = harness::workload_named;
    const ops::formula product{ "complex_multiply", ops::formula::fold, ops::type_of<gr_complex>,
                                ops::type_of<gr_complex> };
    return {
        { "multiply", maker<ops::elementwise>(product, 1), named("multiply_cc"), 1, 2 },
        fft_case(1000),
        fft_case(1024),
        fft_case(4000),
        fft_case(16384),
        fft_case(65536),
        fft_case(1 << 20),
        filter_case(64),
        filter_case(1024),
        filter_case(16384),
        with_bursts(filter_case(1024), 65536),
        with_bursts(filter_case(1024), 4096),
        translating_case(),
        with_bursts(translating_case(), 65536),
        { "tuners", maker<ops::fir>(filter(1024, 64, std::vector<long double>(16, 0.1L))),
          named("ddc_bank_ccf") },
        { "power-spectrum",
          maker<ops::power_spectrum>(4096, std::vector<float>(), 0, 16, true, false),
          named("power_spectrum_cf") },
        channelizer_case("channelizer", 64),
        channelizer_case("channelizer-100", 100),
        resampler_case("resampler", 704),
        { "correlator", maker<ops::delay_finder>(ops::samples::complex, 4, 8192, 512, 1, false),
          named("xcorrelate_c") },
        xengine_case("xengine", 256),
        { "beamformer",
          maker<ops::beamformer>(ops::beams_design{ 64, 1, 1024, 16, 0, ops::sample_format::cf32 }),
          named("beamformer"), size_t{ 64 } * 1024 },
        search_case(),
    };
}

//! The X-engine's usual size is near its limit, so it has a pair of its own.
std::vector<op_case> tenfold_cases()
{
    return { filter_case(10240),
             fft_case(10240),
             channelizer_case("channelizer-640", 640),
             xengine_case("xengine-32", 32),
             xengine_case("xengine-320", 320),
             resampler_case("resampler-7040", 7040),
             agc_case("agc-100", 100),
             agc_case("agc-1000", 1000) };
}

} // namespace

double share_of_bus(const request& asked, double up, double down)
{
    // Afresh for each row, since a shared host's bus changes by a quarter from minute to minute.
    const double scale = bus_bytes / std::max(up, down);
    const auto bytes = [&](double rate) {
        return std::clamp<size_t>(size_t(rate * scale), 8, bus_bytes);
    };
    return 1 / (scale * time_trips(asked, bytes(up), bytes(down)).median);
}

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
    add("With the data on the device", "device/", scan_cases());
    add("The same at ten times the size", "growth/", tenfold_cases());
    return all;
}

} // namespace gr::cldsp::bench

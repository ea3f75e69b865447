// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/cldsp/xcorrelate.h>
#include <gnuradio/cldsp/xengine.h>

#include <algorithm>
#include <cmath>
#include <limits>

// Blocks for several receivers. Stock has no twins for them, so each has a check of its own.

namespace gr::cldsp::harness {

namespace {

//! Plants a delay in each input, and returns the worst error of those found, in samples.
double planted_delay_error(const circuit& made, int frame_length, int max_lag)
{
    constexpr int frames = 3;
    const size_t sample = made.input_item_size(0);
    const auto delay_of = [&](size_t input) { return long(input * 7 % (max_lag + 1)); };
    std::vector<bytes> inputs;
    for (size_t i = 0; i < made.inputs.size(); ++i) {
        bytes& late = inputs.emplace_back(noise(sample * frames * frame_length, element::f32, 1));
        std::rotate(late.begin(), late.end() - delay_of(i) * long(sample), late.end());
    }

    const gr::top_block_sptr graph = gr::make_top_block("check");
    const auto store = gr::blocks::message_debug::make();
    feed(*graph, made, inputs);
    graph->msg_connect(made.blocks.front(), "corr", store, "store");
    graph->run();
    made.throw_on_failure();
    if (store->num_messages() != frames) {
        return std::numeric_limits<double>::infinity();
    }
    double worst = 0;
    for (int frame = 0; frame < frames; ++frame) {
        const std::vector<float> found =
            pmt::f32vector_elements(pmt::cdr(store->get_message(frame)));
        for (size_t i = 1; i < inputs.size(); ++i) {
            const double error = std::abs(double(found.at(i - 1)) - double(delay_of(i)));
            worst = error <= worst ? worst : error; // NaN must win.
        }
    }
    return worst;
}

struct array_shape {
    size_t antennas;
    size_t polarizations;
    size_t channels;
    size_t integration;
    std::string format;

    std::complex<double> sample(const std::vector<bytes>& inputs, size_t antenna,
                                size_t polarization, size_t step, size_t channel) const
    {
        const size_t index = step * channels + channel;
        if (format == "ci4") {
            const int byte = inputs[antenna][index * polarizations + polarization];
            return { double((byte / 16 ^ 8) - 8), double((byte % 16 ^ 8) - 8) };
        }
        const bytes& port = inputs[polarization * antennas + antenna];
        if (format == "ci8") {
            return { double(int8_t(port[2 * index])), double(int8_t(port[2 * index + 1])) };
        }
        gr_complex value;
        std::copy_n(&port[index * sizeof(value)], sizeof(value),
                    reinterpret_cast<uint8_t*>(&value));
        return value;
    }
};

//! Compares a few thousand visibilities of one integration, evenly spread, with their plain sums.
double visibility_error(const workload& work, const circuit& made, const array_shape& shape)
{
    const std::vector<bytes> inputs = check_inputs(work, made);
    const auto all = values_of<gr_complex>(run_through(made, inputs).at(0));
    const size_t products = shape.polarizations * shape.polarizations;
    const size_t baselines = shape.antennas * (shape.antennas + 1) / 2;
    if (all.size() != shape.channels * baselines * products) {
        return std::numeric_limits<double>::infinity();
    }

    std::vector<gr_complex> actual;
    std::vector<gr_complex> expected;
    for (size_t i = 0; i < all.size(); i += all.size() / 4000 * 2 + 1) {
        size_t a = 0;
        size_t b = i / products % baselines;
        while (b > a) {
            b -= ++a;
        }
        const size_t channel = i / products / baselines;
        std::complex<double> sum;
        for (size_t step = 0; step < shape.integration; ++step) {
            sum += shape.sample(inputs, a, i % products / shape.polarizations, step, channel) *
                   std::conj(shape.sample(inputs, b, i % shape.polarizations, step, channel));
        }
        actual.push_back(all[i]);
        expected.emplace_back(sum);
    }
    return relative_error({ bytes_of(actual) }, { bytes_of(expected) }, element::f32);
}

} // namespace

workload correlator_workload(int inputs, int frame_length, int max_lag, bool complex_input)
{
    workload work;
    work.name = complex_input ? "xcorrelate_c" : "xcorrelate_f";
    work.title = "Correlator, " + std::to_string(inputs) + " inputs, frames of " +
                 std::to_string(frame_length) + ", lags to " + std::to_string(max_lag) +
                 ", per input";
    work.ours = [=](const target& on) {
        return complex_input ? chain({ xcorrelate_c::make(inputs, frame_length, max_lag, 1, "none",
                                                          on.device, on.max_batch) })
                             : chain({ xcorrelate_f::make(inputs, frame_length, max_lag, 1, "none",
                                                          on.device, on.max_batch) });
    };
    work.sample_bytes = complex_input ? sizeof(gr_complex) : sizeof(float);
    work.tolerance = 0.25; // Of a sample: the noise next to the peak moves its fraction a little.
    work.own_check = [=](const workload& self, const target& on) {
        return planted_delay_error(self.ours(on), frame_length, max_lag);
    };
    return work;
}

workload xengine_workload(int antennas, int polarizations, int channels, int integration,
                          const std::string& format)
{
    workload work;
    work.name = "xengine-" + format;
    work.title = "X-engine, " + std::to_string(antennas) + " antennas, " +
                 std::to_string(polarizations) + " pol, " + std::to_string(channels) +
                 " channels, " + format + ", all inputs";
    work.ours = [=](const target& on) {
        return chain({ xengine::make(antennas, polarizations, channels, integration, format, false,
                                     on.device, on.max_batch) });
    };
    work.input = format == "cf32" ? element::f32 : element::i8;
    // Rates are summed over the inputs, so a sample counts for a share of what input 0 carries.
    const double port_bytes = format == "cf32" ? 8 : format == "ci8" ? 2 : polarizations;
    work.sample_bytes = port_bytes / (double(antennas) * polarizations);
    work.check_samples = size_t(antennas) * polarizations * channels * integration;
    const array_shape shape{ size_t(antennas), size_t(polarizations), size_t(channels),
                             size_t(integration), format };
    work.own_check = [=](const workload& self, const target& on) {
        return visibility_error(self, self.ours(on), shape);
    };
    return work;
}

std::vector<workload> array_workloads()
{
    return { correlator_workload(4, 8192, 512, true), xengine_workload(64, 2, 256, 4096, "ci8") };
}

} // namespace gr::cldsp::harness

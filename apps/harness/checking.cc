// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/checking.h"

#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace gr::cldsp::harness {

namespace {

constexpr double wrong = std::numeric_limits<double>::infinity();

template <class T>
double error_of(const std::vector<bytes>& actual, const std::vector<bytes>& expected)
{
    double worst = 0;
    double full_scale = 0;
    for (size_t port = 0; port < expected.size(); ++port) {
        const std::vector<T> ours = values_of<T>(actual[port]);
        const std::vector<T> theirs = values_of<T>(expected[port]);
        if (theirs.empty() || ours.size() < theirs.size()) {
            return wrong;
        }
        for (size_t i = 0; i < theirs.size(); ++i) {
            const double difference = std::abs(double(ours[i]) - double(theirs[i]));
            if (std::isnan(difference)) {
                return wrong;
            }
            worst = std::max(worst, difference);
            full_scale = std::max(full_scale, std::abs(double(theirs[i])));
        }
    }
    return worst == 0 ? 0 : worst / full_scale;
}

} // namespace

bytes noise(size_t size, element kind, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<uint32_t> words((size + 3) / 4);
    for (uint32_t& word : words) {
        word = random();
        if (kind == element::f32) {
            const float value = std::ldexp(float(int32_t(word)), -31);
            std::memcpy(&word, &value, sizeof(word));
        }
    }
    bytes raw = bytes_of(words);
    raw.resize(size);
    return raw;
}

std::vector<bytes> check_inputs(const workload& work, const circuit& made)
{
    std::vector<bytes> inputs;
    for (size_t i = 0; i < made.inputs.size(); ++i) {
        const auto items = size_t(std::ceil(double(work.check_samples) * work.sample_bytes /
                                            double(made.input_item_size(0))));
        inputs.push_back(noise(items * made.input_item_size(i), work.input, i + 1));
    }
    return inputs;
}

void feed(gr::top_block& graph, const circuit& made, const std::vector<bytes>& inputs)
{
    for (size_t i = 0; i < made.inputs.size(); ++i) {
        const auto source =
            gr::blocks::vector_source_b::make(inputs.at(i), false, made.input_item_size(i));
        for (const endpoint& end : made.inputs[i]) {
            graph.connect(source, 0, end.block, end.port);
        }
    }
}

std::vector<bytes> run_through(const circuit& made, const std::vector<bytes>& inputs,
                               size_t source_bytes)
{
    const gr::top_block_sptr graph = gr::make_top_block("check");
    made.wire_into(*graph);
    feed(*graph, made, inputs);
    std::vector<gr::blocks::vector_sink_b::sptr> sinks;
    for (size_t i = 0; i < made.outputs.size(); ++i) {
        const size_t item_size = made.output_item_size(i);
        endpoint last = made.outputs[i];
        if (made.inputs.empty()) {
            const auto head = gr::blocks::head::make(item_size, source_bytes / item_size);
            graph->connect(last.block, last.port, head, 0);
            last = { head };
        }
        sinks.push_back(gr::blocks::vector_sink_b::make(item_size, 1));
        graph->connect(last.block, last.port, sinks.back(), 0);
    }
    graph->run();
    made.throw_on_failure();

    std::vector<bytes> outputs(sinks.size());
    std::transform(sinks.begin(), sinks.end(), outputs.begin(),
                   [](const auto& sink) { return sink->data(); });
    return outputs;
}

double relative_error(const std::vector<bytes>& actual, const std::vector<bytes>& expected,
                      element kind)
{
    if (actual.size() != expected.size() || expected.empty()) {
        return wrong;
    }
    return kind == element::f32 ? error_of<float>(actual, expected)
                                : error_of<int32_t>(actual, expected);
}

double check(const workload& work, const target& where)
{
    if (work.own_check) {
        return work.own_check(work, where);
    }
    const circuit ours = work.ours(where);
    const std::vector<bytes> inputs = check_inputs(work, ours);
    const auto source_bytes = size_t(double(work.check_samples) * work.sample_bytes);
    return relative_error(run_through(ours, inputs, source_bytes),
                          run_through(work.stock.at(0)(), inputs, source_bytes), work.output);
}

} // namespace gr::cldsp::harness

// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/synthesizer.h"

#include "ops/filters/channelizer.h"
#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t synthesizer_tile = 4;

std::vector<float> written_twice(const std::vector<float>& taps, size_t channels)
{
    count_in_range("the number of taps", taps.size(), 1, max_channelizer_taps);
    std::vector<float> table(2 * divide_up(taps.size(), channels) * channels);
    for (size_t i = 0; i < taps.size(); ++i) {
        table[2 * i] = table[2 * i + 1] = taps[i];
    }
    return table;
}

} // namespace

synthesizer::synthesizer(const opencl::queue& owner, const synthesizer_design& design)
    : d_plan(owner, design.bins()),
      d_halves(design.bins() / design.channels),
      d_width(owner.context().style() == opencl::kernel_style::cpu && design.channels % 4 == 0 ? 8
                                                                                               : 2),
      d_taps(owner, written_twice(design.taps, design.channels)),
      d_pass(d_plan, fft_pass::inverse, { "synthesizer" }, {}, fft_pass::loads_across),
      d_branches(owner, kernel_source({ "synthesizer_branches" }),
                 opencl::defines().set("WIDTH", d_width), "synthesizer_branches"),
      d_half(d_halves - 1)
{
    d_shape.inputs = { { sizeof(complex), 1, design.channels } };
    d_shape.outputs = { { sizeof(complex) } };
    d_shape.interpolation = design.channels;
    d_shape.history = divide_up(design.taps.size(), design.channels) - 1;
    d_shape.history_may_grow = d_shape.keeps_history = true;
    d_shape.efficient_inputs = d_shape.history + 1; // Each launch transforms its history again.
    d_shape.work =
        double(design.taps.size()) + double(d_plan.size()) * transform_work(d_plan.size());
    d_shape.most_inputs = max_fft_size / d_plan.size();
    set_map(design.map);
}

void synthesizer::set_map(const std::vector<int>& map)
{
    const size_t ports = d_shape.inputs.front().count;
    count_in_range("the length of the channel map", map.size(), ports, 2 * size_t{ max_channels });
    std::vector<cl_int> sources(d_plan.size(), -1);
    for (size_t port = 0; port < map.size(); ++port) {
        cl_int& source = sources[in_range("an entry of the channel map", map[port], 0,
                                          int64_t(sources.size()) - 1)];
        source = port < ports ? cl_int(port) : source;
    }
    d_sources = opencl::buffer(d_plan.queue(), sources);
    d_map = map;
}

void synthesizer::connect(size_t inputs, size_t outputs)
{
    op::connect(inputs, outputs);
    set_map(d_map);
}

void synthesizer::reserve(amount capacity)
{
    const size_t steps = d_shape.history + capacity.inputs;
    d_plan.reserve(steps);
    d_points = opencl::buffer(d_plan.queue(), steps * d_plan.size() * sizeof(complex));
}

void synthesizer::run(const job& work)
{
    const size_t channels = d_shape.interpolation;
    const size_t steps = work.size.inputs;
    const size_t transforms = d_shape.history + steps;
    const strided_view& in = work.inputs.front();
    const auto points = opencl::reach<complex>(d_points, transforms * d_plan.size());
    d_pass.run(transforms, { in.reach(transforms), to_uint(in.pitch),
                             opencl::reach<cl_int>(d_sources, d_plan.size()), points });
    d_branches.launch(divide_up(steps, d_halves * synthesizer_tile) * d_halves *
                          (2 * channels / d_width),
                      { points,
                        { d_taps, d_taps.size() },
                        to_uint(d_shape.history + 1),
                        to_uint(channels),
                        to_uint(d_halves),
                        to_uint(d_half),
                        to_uint(steps),
                        work.outputs.front().reach(work.size.outputs) });
}

void synthesizer::inherit_state(const op& previous)
{
    d_half = dynamic_cast<const synthesizer&>(previous).d_half;
}

} // namespace gr::cldsp::ops

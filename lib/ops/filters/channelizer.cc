// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/channelizer.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <numeric>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! The table that kernels/filters/channelizer.cl describes.
std::vector<cl_uint> routes_for(std::vector<int> map, size_t channels, size_t outputs,
                                bool may_be_longer)
{
    if (map.empty()) {
        map.resize(channels);
        std::iota(map.begin(), map.end(), 0);
    }
    count_in_range("the length of the channel map", map.size(), outputs,
                   may_be_longer ? max_channels : outputs);
    std::vector<std::vector<cl_uint>> takers(channels);
    for (size_t output = 0; output < outputs; ++output) {
        takers[in_range("an entry of the channel map", map[output], 0, int64_t(channels) - 1)]
            .push_back(to_uint(output));
    }
    std::vector<cl_uint> routes(channels + 1, to_uint(channels + 1));
    for (size_t channel = 0; channel < channels; ++channel) {
        routes.insert(routes.end(), takers[channel].begin(), takers[channel].end());
        routes[channel + 1] = to_uint(routes.size());
    }
    return routes;
}

std::vector<float> padded(std::vector<float> taps, size_t length)
{
    taps.resize(length);
    return taps;
}

} // namespace

channelizer::channelizer(const opencl::queue& owner, const channelizer_design& design)
    : d_plan(owner, count_in_range("num_channels", design.channels, 1, max_channels)),
      d_hop(count_in_range("the inputs for each output", design.hop, 1, max_channels)),
      d_branch_length(divide_up(
          count_in_range("the number of taps", design.taps.size(), 1, max_channelizer_taps),
          design.channels)),
      d_outputs(design.map.empty() ? design.channels
                                   : count_in_range("the length of the channel map",
                                                    design.map.size(), 1, max_channels)),
      d_vector_output(design.vector_output),
      d_first_sample(design.first_sample),
      d_mixer_lead(design.mixer_lead),
      d_tile(design.channels % d_hop != 0     ? 1
             : owner.device().few_registers() ? 4
                                              : 8),
      d_lanes(owner.context().style() == opencl::kernel_style::cpu && design.channels >= 8 ? 8 : 1),
      d_map(design.map),
      d_routes(owner, routes_for(d_map, design.channels, d_outputs, false)),
      d_taps(owner, padded(design.taps, d_branch_length * design.channels)),
      d_branches(owner, kernel_source({ "channelizer_branches" }),
                 opencl::defines().set("TILE", d_tile).set("LANES", d_lanes),
                 "channelizer_branches"),
      d_pass(d_plan, fft_pass::inverse, { "channelizer" }, {},
             d_vector_output ? fft_pass::along : fft_pass::stores_across)
{
    d_shape.inputs = { { sizeof(complex) } };
    d_shape.outputs = { d_vector_output ? port_group{ d_outputs * sizeof(complex) }
                                        : port_group{ sizeof(complex), d_outputs } };
    if (design.optional_outputs) {
        d_shape.outputs = { { sizeof(complex), d_outputs = 1, design.channels } };
        set_map(d_map);
    }
    d_shape.decimation = d_shape.frame = d_hop;
    d_shape.history = d_branch_length * design.channels - 1;
    d_shape.history_may_grow = true;
    d_shape.work = double(design.channels) *
                   (double(d_branch_length) + transform_work(design.channels)) / double(d_hop);
    d_shape.most_inputs = max_fft_size / design.channels * d_hop; // Every step has all channels.
}

void channelizer::set_map(const std::vector<int>& map)
{
    d_routes = opencl::buffer(d_plan.queue(), routes_for(map, d_plan.size(), d_outputs,
                                                         d_shape.outputs.front().most > 0));
    d_map = map;
}

void channelizer::connect(size_t inputs, size_t outputs)
{
    if (d_shape.outputs.front().most > 0) {
        op::connect(inputs, d_outputs = outputs);
        set_map(d_map);
    }
}

void channelizer::reserve(amount capacity)
{
    d_plan.reserve(capacity.outputs);
    d_sums = opencl::buffer(d_plan.queue(), capacity.outputs * d_plan.size() * sizeof(complex));
}

void channelizer::run(const job& work)
{
    const size_t channels = d_plan.size();
    const size_t steps = work.size.outputs;
    const size_t available = d_shape.history + work.size.inputs;
    const size_t period = d_tile > 1 ? channels / d_hop : 1;
    const auto sums = opencl::reach<complex>(d_sums, steps * channels);
    d_branches.launch(
        divide_up(steps, period * d_tile) * std::min(period, steps) * divide_up(channels, d_lanes),
        { work.inputs.front().reach(available), to_uint(available),
          to_uint(d_shape.history + d_first_sample),
          opencl::reach<float>(d_taps, d_branch_length * channels), to_uint(d_branch_length),
          to_uint(channels), to_uint(d_hop), to_uint(period),
          to_uint((d_time + d_first_sample + d_mixer_lead) % channels), to_uint(steps), sums });

    const strided_view& out = work.outputs.front();
    d_pass.run(steps, { sums, opencl::reach<cl_uint>(d_routes, channels + 1 + d_outputs),
                        out.reach(steps), to_uint(d_vector_output ? 1 : out.pitch),
                        to_uint(d_vector_output ? d_outputs : 1) });
}

void channelizer::inherit_state(const op& previous)
{
    d_time = dynamic_cast<const channelizer&>(previous).d_time;
}

} // namespace gr::cldsp::ops

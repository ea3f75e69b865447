// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/power_spectrum.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! The window with a sum of 1. An empty one is rectangular.
std::vector<float> normalised(std::vector<float> window, size_t size)
{
    if (window.empty()) {
        window.assign(size, 1);
    }
    check_window_length(window.size(), size);
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    positive("the size of the window's sum", std::abs(sum));
    for (float& value : window) {
        value = static_cast<float>(value / sum);
    }
    return window;
}

} // namespace

power_spectrum::power_spectrum(const opencl::queue& owner, int size,
                               const std::vector<float>& window, int overlap, int average,
                               bool decibels, bool peak_hold)
    : d_size(in_range("fft_size", size, 1, max_fft_size)),
      d_hop(d_size - in_range("overlap", overlap, 0, size - 1)),
      d_average(in_range("average", average, 1, 1 << 30)),
      d_lanes(owner.context().style() == opencl::kernel_style::cpu && d_size % 16 == 0 ? 16 : 1),
      d_window(owner, normalised(window, d_size)),
      d_plan(owner, d_size),
      d_pass(d_plan, fft_pass::forward, { "power_spectrum" }, {}, fft_pass::plain),
      d_reduce(owner, kernel_source({ "spectrum_average" }),
               opencl::defines()
                   .set("DECIBELS", decibels)
                   .set("PEAK_HOLD", peak_hold)
                   .set("LANES", d_lanes)
                   .set("BINS", d_lanes > 1 ? "float16" : "float"),
               "spectrum_average"),
      d_carry{ opencl::buffer(owner, d_size * sizeof(cl_float2)),
               opencl::buffer(owner, d_size * sizeof(cl_float2)) }
{
    d_shape.inputs = { { sizeof(complex) } };
    d_shape.outputs = { { d_size * sizeof(float) } };
    d_shape.frame = d_hop;
    d_shape.decimation = d_hop * d_average;
    d_shape.history = d_size - d_hop;
    d_shape.primed = d_shape.history;
    d_shape.work = size * transform_work(size) / double(d_hop);
    d_shape.most_inputs = max_fft_size / d_size * d_hop; // Much overlap means many frames.
}

amount power_spectrum::fit(amount limit) const
{
    const size_t frames =
        std::min(limit.inputs / d_hop, (limit.outputs + 1) * d_average - 1 - d_carried);
    return { frames * d_hop, (d_carried + frames) / d_average };
}

void power_spectrum::reserve(amount capacity)
{
    d_plan.reserve(capacity.inputs / d_hop);
    d_powers = opencl::buffer(d_plan.queue(), capacity.inputs / d_hop * d_size * sizeof(float));
}

void power_spectrum::run(const job& work)
{
    const size_t frames = work.size.inputs / d_hop;
    const auto powers = opencl::reach<float>(d_powers, frames * d_size);
    d_pass.run(frames, { work.inputs.front().reach(d_shape.history + work.size.inputs),
                         to_uint(d_hop), opencl::reach<float>(d_window, d_size), powers });
    d_reduce.launch(divide_up(d_carried + frames, d_average) * d_size / d_lanes,
                    { powers, to_uint(d_size), to_uint(frames), to_uint(d_average),
                      to_uint(d_carried), opencl::reach<cl_float2>(d_carry[0], d_size),
                      opencl::reach<cl_float2>(d_carry[1], d_size),
                      work.outputs.front().reach(work.size.outputs) });
}

void power_spectrum::advance(amount done)
{
    d_carried = (d_carried + done.inputs / d_hop) % d_average;
    std::swap(d_carry[0], d_carry[1]);
}

} // namespace gr::cldsp::ops

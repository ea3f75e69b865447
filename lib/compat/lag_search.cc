// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/lag_search.h"

#include "ops/kernel_source.h"

#include <algorithm>

namespace gr::cldsp::compat {

using opencl::to_uint;
using ops::in_range;

namespace {

opencl::kernel build(const opencl::queue& owner, ops::samples kind, size_t group, const char* name)
{
    return { owner, ops::kernel_source({ "lag_search" }),
             ops::defines_for(kind).set("GROUP", group), name };
}

} // namespace

lag_search::lag_search(const opencl::queue& owner, ops::samples kind, int inputs, int frame_length,
                       int first_lag, int last_lag, int decimation)
    : d_queue(owner),
      d_inputs(in_range("num_inputs", inputs, 2, ops::max_correlator_inputs)),
      d_length(in_range("signal_length", frame_length, 2, ops::max_fft_size / 4)),
      d_reach(in_range("the largest lag", -int64_t{ first_lag }, 0, frame_length - 1)),
      d_lags(d_reach + 1 + in_range("the last lag", last_lag, 0, int64_t(d_reach))),
      d_decimation(in_range("decim_frames", decimation, 1, 1 << 20)),
      d_group(std::min<size_t>(owner.device().max_group, 64)),
      d_correlator(owner, ops::power_of_two_above(d_length + d_reach), d_inputs,
                   { kind, false, false, kind == ops::samples::complex }),
      d_sum_energies(build(owner, kind, d_group, "sum_energies")),
      d_best_lag(build(owner, kind, d_group, "best_lag"))
{
    d_shape.inputs = { { ops::size_of(kind), d_inputs } };
    d_shape.outputs = { { (d_inputs - 1) * sizeof(finding) } };
    d_shape.frame = d_length;
    d_shape.decimation = d_length * d_decimation;
    // Rings then hold enough long frames to skip some.
    d_shape.efficient_inputs = std::min(4 * d_length, size_t{ 1 } << 21);
    d_shape.most_inputs = d_shape.decimation * 4096;
}

size_t lag_search::correlation_count(size_t frames) const
{
    return frames * (d_inputs - 1) * (2 * d_reach + 1);
}

size_t lag_search::energy_count(size_t frames) const
{
    return frames * d_inputs * 2 * (d_reach + 1);
}

ops::amount lag_search::fit(ops::amount limit) const
{
    const size_t frames =
        std::min(limit.inputs / d_length, (limit.outputs + 1) * d_decimation - 1 - d_frames_passed);
    return { frames * d_length, (d_frames_passed + frames) / d_decimation };
}

void lag_search::reserve(ops::amount capacity)
{
    d_correlator.reserve(capacity.outputs);
    d_correlations =
        opencl::buffer(d_queue, correlation_count(capacity.outputs) * sizeof(ops::complex));
    d_energies = opencl::buffer(d_queue, energy_count(capacity.outputs) * sizeof(float));
}

void lag_search::run(const ops::job& work)
{
    const size_t count = work.size.outputs;
    if (count == 0) {
        return;
    }
    const ops::lanes& in = work.inputs.front();
    const ops::frame_layout frames{ in.pitch, (d_decimation - 1 - d_frames_passed) * d_length,
                                    count > 1 ? d_shape.decimation : 0, d_length, count };
    const opencl::argument input = in.reach(frames.start + (count - 1) * frames.stride + d_length);
    const auto correlations = opencl::reach<ops::complex>(d_correlations, correlation_count(count));
    const auto energies = opencl::reach<float>(d_energies, energy_count(count));
    const size_t width = 2 * d_reach + 1;

    d_correlator.run(input, frames, correlations, count * width, width, d_reach);
    d_sum_energies.launch_groups(count * d_inputs * 2, d_group, 1,
                                 { input, to_uint(in.pitch), to_uint(d_inputs),
                                   to_uint(frames.start), to_uint(frames.stride), to_uint(d_length),
                                   to_uint(d_reach), energies });
    d_best_lag.launch_groups(count * (d_inputs - 1), d_group, 1,
                             { correlations, energies, to_uint(d_inputs), to_uint(count),
                               to_uint(d_reach), to_uint(d_lags),
                               work.outputs.front().reach(count) });
}

void lag_search::advance(ops::amount done)
{
    d_frames_passed = (d_frames_passed + done.inputs / d_length) % d_decimation;
}

} // namespace gr::cldsp::compat

// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/lag_search.h"

#include "compat/kernel_file.h"
#include "ops/kernel_source.h"

#include <algorithm>

namespace gr::cldsp::compat {

using opencl::to_uint;
using ops::in_range;

namespace {

opencl::kernel build(const opencl::queue& owner, ops::samples kind, size_t group, const char* name)
{
    return { owner, ops::kernel_source({}) + kernel_file("lag_search"),
             ops::defines_for(kind).set("GROUP", group), name };
}

} // namespace

lag_search::lag_search(const opencl::queue& owner, ops::samples kind, int inputs, int frame_length,
                       int first_lag, int last_lag, int decimation)
    : frame_correlation(owner,
                        { in_range("num_inputs", inputs, 2, ops::max_correlator_inputs),
                          in_range("signal_length", frame_length, 2, ops::max_fft_size / 4),
                          in_range("the largest lag", -int64_t{ first_lag }, 0, frame_length - 1),
                          in_range("decim_frames", decimation, 1, 1 << 20),
                          size_t(decimation) - 1 },
                        { kind, false, false, kind == ops::samples::complex }, sizeof(finding)),
      d_tried(d_design.reach + 1 + in_range("the last lag", last_lag, 0, int64_t(d_design.reach))),
      d_sum_energies(build(owner, kind, d_group, "sum_energies")),
      d_best_lag(build(owner, kind, d_group, "best_lag"))
{
    // Rings then hold enough long frames to skip some.
    d_shape.efficient_inputs = std::min(4 * d_design.length, size_t{ 1 } << 21);
}

size_t lag_search::energy_count(size_t frames) const
{
    return frames * d_design.inputs * 2 * (d_design.reach + 1);
}

void lag_search::reserve(ops::amount capacity)
{
    frame_correlation::reserve(capacity);
    d_energies = opencl::buffer(d_queue, energy_count(capacity.outputs) * sizeof(float));
}

void lag_search::search(const batch& work)
{
    const ops::frame_layout& frames = work.frames;
    const size_t inputs = d_design.inputs;
    const auto energies = opencl::reach<float>(d_energies, energy_count(frames.count));
    d_sum_energies.launch_groups(frames.count * inputs * 2, d_group, 1,
                                 { work.samples, to_uint(frames.pitch), to_uint(inputs),
                                   to_uint(frames.start), to_uint(frames.stride),
                                   to_uint(frames.length), to_uint(d_design.reach), energies });
    d_best_lag.launch_groups(frames.count * (inputs - 1), d_group, 1,
                             { work.correlations, energies, to_uint(inputs), to_uint(frames.count),
                               to_uint(d_design.reach), to_uint(d_tried), work.findings });
}

} // namespace gr::cldsp::compat

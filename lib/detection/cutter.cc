// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/cutter.h"

#include "ops/kernel_source.h"
#include "ops/recordings/unpacker.h"

namespace gr::cldsp::detection {

using opencl::to_uint;

namespace {

//! The filter reaches so many outputs to each side. Its edge then takes a fifth of their rate.
constexpr size_t filter_reach = 14;

//! Where the filter halves the amplitude, in cycles an input. At 0.5 it passes everything.
float cutoff_for(const cut& wanted)
{
    const double rate = 1 / double(wanted.decimation);
    const double cutoff = 0.55 * wanted.width + 0.1 * rate;
    return float(wanted.decimation == 1 && cutoff > 0.41 ? 0.5 : std::min(cutoff, 0.4 * rate));
}

} // namespace

cutter::cutter(const std::shared_ptr<opencl::context>& where, const sample_layout& layout)
    : d_lane(where, layout),
      d_design(kernel_named("design_low_pass")),
      d_mix(kernel_named("mix_down")),
      d_decimate(kernel_named("decimate"))
{
}

opencl::kernel cutter::kernel_named(const std::string& name) const
{
    return { d_lane.queue(), ops::kernel_source({ "packed_samples", "cut_out" }),
             ops::unpacking_defines(d_lane.layout().format, d_lane.layout().channels), name };
}

std::vector<std::complex<float>> cutter::run(sample_reader& from, const cut& wanted)
{
    using sample = std::complex<float>;
    const size_t decimation =
        ops::in_range("the decimation", int64_t(wanted.decimation), 1, most_decimation);
    if (wanted.outputs == 0 || wanted.first < wanted.capture_first ||
        wanted.first >= wanted.capture_end) {
        throw std::invalid_argument("a cut-out must start within its capture");
    }
    const size_t reach = filter_reach * decimation;
    const size_t taps = ops::divide_up(2 * reach + 1, 8) * 8;
    const size_t inputs = (wanted.outputs - 1) * decimation + taps;
    const size_t missing = reach - std::min<uint64_t>(reach, wanted.first - wanted.capture_first);
    const uint64_t first = wanted.first + missing - reach;
    const size_t present = std::min<uint64_t>(inputs - missing, wanted.capture_end - first);
    d_lane.grow(d_taps, taps * sizeof(sample));
    d_lane.grow(d_mixed, inputs * sizeof(sample));
    d_lane.grow(d_outputs, wanted.outputs * sizeof(sample));

    // The phase counts from the recording's start, so that the parts of a long cut-out fit.
    const cl_ulong step = ops::phase_of_turns(-wanted.cycles);
    const opencl::argument mixed = opencl::reach<sample>(d_mixed, inputs);
    d_mix.launch(
        inputs,
        followed_by(d_lane.upload(present, [&](char* to) { from.read(first, present, to); }),
                    { to_uint(missing), to_uint(present), cl_ulong{ (first - missing) * step },
                      step, to_uint(inputs), mixed }));
    d_design.launch(taps, { to_uint(reach), cutoff_for(wanted), to_uint(taps),
                            opencl::reach<sample>(d_taps, taps) });
    const size_t group = std::min<size_t>(d_decimate.max_group(), 32);
    d_decimate.launch_groups(ops::divide_up(wanted.outputs, group), group, 1,
                             { mixed, opencl::reach<sample>(d_taps, taps), to_uint(taps / 8),
                               to_uint(decimation), to_uint(wanted.outputs),
                               opencl::reach<sample>(d_outputs, wanted.outputs) });
    std::vector<sample> made(wanted.outputs);
    d_lane.download({ { made.data(), &d_outputs, 0, made.size() * sizeof(sample) } });
    return made;
}

} // namespace gr::cldsp::detection

// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/delay_finder.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t margin = 32; // Lags on each side of a peak that its interpolation uses

} // namespace

delay_finder::delay_finder(const opencl::queue& owner, samples kind, int inputs, int frame_length,
                           int max_lag, int decimation, bool whiten)
    : frame_correlation(owner,
                        { in_range("num_inputs", inputs, 2, max_correlator_inputs),
                          in_range("frame_length", frame_length, 1, max_fft_size / 4),
                          in_range("max_lag", max_lag, 0, frame_length - 1) + margin,
                          in_range("decimation", decimation, 1, 1 << 20), 0 },
                        { kind, false, whiten }, sizeof(finding)),
      d_peak(owner, kernel_source({ "delay_peak" }),
             defines_for(kind).set("WHITEN", whiten).set("GROUP", d_group).set("MARGIN", margin),
             "delay_peak")
{
}

void delay_finder::search(const batch& work)
{
    const frame_layout& frames = work.frames;
    d_peak.launch_groups(frames.count * (d_design.inputs - 1), d_group, 1,
                         { work.samples, to_uint(frames.pitch), to_uint(d_design.inputs),
                           to_uint(frames.start), to_uint(frames.stride), to_uint(frames.length),
                           work.correlations, to_uint(work.pitch), to_uint(d_design.reach - margin),
                           work.findings });
}

} // namespace gr::cldsp::ops

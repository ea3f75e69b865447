// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/delay_finder.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t margin = 32; // Lags on each side of a peak that its interpolation uses

//! Long enough that no lag in use wraps round into the frame, or into another lag.
size_t transform_size(const opencl::context& where, size_t length, size_t max_lag)
{
    const size_t least = std::max(length, max_lag + margin + 1) + max_lag + margin;
    const size_t power = power_of_two_above(least);
    if (power > fft_plan::longest_fused(where)) { // VkFFT is as good at these as at powers of two.
        for (const size_t sixteenths : { 9, 10, 12 }) {
            if (power / 16 * sixteenths >= least) {
                return power / 16 * sixteenths;
            }
        }
    }
    return power;
}

} // namespace

delay_finder::delay_finder(const opencl::queue& owner, samples kind, int inputs, int frame_length,
                           int max_lag, int decimation, bool whiten)
    : d_queue(owner),
      d_inputs(in_range("num_inputs", inputs, 2, max_correlator_inputs)),
      d_length(in_range("frame_length", frame_length, 1, max_fft_size / 4)),
      d_max_lag(in_range("max_lag", max_lag, 0, frame_length - 1)),
      d_decimation(in_range("decimation", decimation, 1, 1 << 20)),
      d_group(std::min<size_t>(owner.device().max_group, 64)),
      d_correlator(owner, transform_size(owner.context(), d_length, d_max_lag), d_inputs,
                   { kind, false, whiten }),
      d_peak(owner, kernel_source({ "delay_peak" }),
             defines_for(kind).set("WHITEN", whiten).set("GROUP", d_group).set("MARGIN", margin),
             "delay_peak")
{
    d_shape.inputs = { { size_of(kind), d_inputs } };
    d_shape.outputs = { { (d_inputs - 1) * sizeof(finding) } };
    d_shape.frame = d_length;
    d_shape.decimation = d_length * d_decimation;
    // Keeps the work memory in proportion to the input when frames are tiny.
    d_shape.most_inputs = d_length * d_decimation * 4096;
}

size_t delay_finder::lags() const { return 2 * (d_max_lag + margin) + 1; }

amount delay_finder::fit(amount limit) const
{
    const size_t frames =
        std::min(limit.inputs / d_length, d_frames_to_skip + limit.outputs * d_decimation);
    return { frames * d_length,
             frames > d_frames_to_skip ? divide_up(frames - d_frames_to_skip, d_decimation) : 0 };
}

void delay_finder::reserve(amount capacity)
{
    d_correlator.reserve(capacity.outputs);
    d_correlations =
        opencl::buffer(d_queue, capacity.outputs * (d_inputs - 1) * lags() * sizeof(complex));
}

void delay_finder::run(const job& work)
{
    const size_t count = work.size.outputs;
    if (count == 0) {
        return;
    }
    const lanes& in = work.inputs.front();
    const frame_layout frames{ in.pitch, d_frames_to_skip * d_length,
                               count > 1 ? d_shape.decimation : 0, d_length, count };
    const opencl::argument input = in.reach(frames.start + (count - 1) * frames.stride + d_length);
    const size_t pitch = count * lags();
    const auto correlations = opencl::reach<complex>(d_correlations, (d_inputs - 1) * pitch);

    d_correlator.run(input, frames, correlations, pitch, lags(), d_max_lag + margin);
    d_peak.launch_groups(count * (d_inputs - 1), d_group, 1,
                         { input, to_uint(in.pitch), to_uint(d_inputs), to_uint(frames.start),
                           to_uint(frames.stride), to_uint(d_length), correlations, to_uint(pitch),
                           to_uint(d_max_lag), work.outputs.front().reach(count) });
}

void delay_finder::advance(amount done)
{
    d_frames_to_skip = d_frames_to_skip + done.outputs * d_decimation - done.inputs / d_length;
}

} // namespace gr::cldsp::ops

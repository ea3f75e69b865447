// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/frame_correlation.h"

#include <algorithm>

namespace gr::cldsp::ops {

namespace {

//! One work-group adds up the segments of a frame, so with very many the device would stand idle.
constexpr size_t most_segments = 32;

//! A point costs about so many times as much in a transform too long for one kernel.
constexpr size_t long_cost = 3;

//! Long enough that no lag in use wraps round into the frame, or into another lag.
size_t whole_frame_size(size_t length, size_t reach, size_t longest_fused)
{
    const size_t least = std::max(length, reach + 1) + reach;
    const size_t power = power_of_two_above(least);
    if (power > longest_fused) { // In two steps, these cost no more than powers of two.
        for (const size_t sixteenths : { 9, 10, 12 }) {
            if (power / 16 * sixteenths >= least) {
                return power / 16 * sixteenths;
            }
        }
    }
    return power;
}

//! The cut with the least to transform: each segment forward, and their sum back.
frame_cut cheapest_cut(const opencl::context& where, size_t length, size_t reach, bool whiten)
{
    const size_t longest = fft_plan::longest_fused(where);
    frame_cut best{ whole_frame_size(length, reach, longest) };
    if (whiten) { // That takes the spectrum of the whole frame.
        return best;
    }
    size_t least_cost = 2 * best.size * (best.size > longest ? long_cost : 1);
    // Segments overlap by no more than half, which bounds the memory of their spectra.
    for (size_t size = longest; size >= std::max<size_t>(4 * reach, 256); size /= 2) {
        const size_t segments = divide_up(length, size - 2 * reach);
        const size_t cost = (segments + 1) * size;
        if (segments <= most_segments && cost < least_cost) {
            best = { size, segments };
            least_cost = cost;
        }
    }
    return best;
}

} // namespace

frame_correlation::frame_correlation(const opencl::queue& owner, const design& wanted,
                                     const correlator::options& how, size_t finding_size)
    : d_queue(owner),
      d_design(wanted),
      d_group(std::min<size_t>(owner.device().max_group, 64)),
      d_correlator(owner, cheapest_cut(owner.context(), wanted.length, wanted.reach, how.whiten),
                   wanted.inputs, how),
      d_frames_to_skip(wanted.first_frame)
{
    d_shape.inputs = { { size_of(how.kind), wanted.inputs } };
    d_shape.outputs = { { (wanted.inputs - 1) * finding_size } };
    d_shape.frame = wanted.length;
    d_shape.decimation = wanted.length * wanted.decimation;
    d_shape.counts_from_start = true;
    d_shape.work =
        4 * double(wanted.inputs) * transform_work(wanted.length) / double(wanted.decimation);
    // Keeps the work memory in proportion to the input when frames are tiny.
    d_shape.most_inputs = d_shape.decimation * 4096;
}

amount frame_correlation::fit(amount limit) const
{
    const size_t decimation = d_design.decimation;
    const size_t frames =
        std::min(limit.inputs / d_design.length, d_frames_to_skip + limit.outputs * decimation);
    return { frames * d_design.length,
             frames > d_frames_to_skip ? divide_up(frames - d_frames_to_skip, decimation) : 0 };
}

void frame_correlation::reserve(amount capacity)
{
    d_correlator.reserve(capacity.outputs);
    d_correlations = opencl::buffer(d_queue, capacity.outputs * (d_design.inputs - 1) * lags() *
                                                 sizeof(complex));
}

void frame_correlation::run(const job& work)
{
    const size_t count = work.size.outputs;
    if (count == 0) {
        return;
    }
    const strided_view& in = work.inputs.front();
    const frame_layout frames{ in.pitch, d_frames_to_skip * d_design.length,
                               count > 1 ? d_shape.decimation : 0, d_design.length, count };
    const size_t pitch = count * lags();
    const batch made{ in.reach(frames.start + (count - 1) * frames.stride + frames.length), frames,
                      opencl::reach<complex>(d_correlations, (d_design.inputs - 1) * pitch), pitch,
                      work.outputs.front().reach(count) };
    d_correlator.run(made.samples, frames, made.correlations, pitch, lags(), d_design.reach);
    search(made);
}

void frame_correlation::advance(amount done)
{
    d_frames_to_skip =
        d_frames_to_skip + done.outputs * d_design.decimation - done.inputs / d_design.length;
}

} // namespace gr::cldsp::ops

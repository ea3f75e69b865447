// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/correlation.h"

#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

opencl::defines defines_for(const correlator::options& how, size_t segments)
{
    return ops::defines_for(how.kind)
        .set("SEGMENTS", segments)
        .set("FROM_SPECTRA", how.from_spectra)
        .set("WHITEN", how.whiten)
        .set("MAGNITUDES", how.magnitudes);
}

} // namespace

correlator::correlator(const opencl::queue& owner, const frame_cut& cut, size_t inputs,
                       const options& how)
    : d_inputs(inputs),
      d_segments(cut.segments),
      d_plan(owner, cut.size),
      d_inverse(d_plan, fft_pass::inverse, { "correlate" }, defines_for(how, d_segments))
{
    if (!how.from_spectra) {
        d_forward.emplace(d_plan, fft_pass::forward, std::vector<std::string>{ "correlate" },
                          defines_for(how, d_segments));
    }
}

size_t correlator::spectra_points(size_t frames) const
{
    return d_forward ? frames * d_inputs * d_segments * d_plan.size() : 0;
}

void correlator::reserve(size_t frames)
{
    d_plan.reserve(frames * d_inputs * d_segments);
    d_spectra = opencl::buffer(d_plan.queue(),
                               std::max<size_t>(spectra_points(frames), 1) * sizeof(complex));
}

void correlator::run(const opencl::argument& in, const frame_layout& frames,
                     const opencl::argument& out, size_t out_pitch, size_t lags, size_t centre)
{
    const std::vector<opencl::argument> arguments{
        in,
        to_uint(frames.pitch),
        to_uint(d_inputs),
        to_uint(frames.start),
        to_uint(frames.stride),
        to_uint(frames.length),
        opencl::reach<complex>(d_spectra, spectra_points(frames.count)),
        out,
        to_uint(out_pitch),
        to_uint(lags),
        to_uint(centre),
    };
    if (d_forward) {
        d_forward->run(frames.count * d_inputs * d_segments, arguments);
    }
    d_inverse.run(frames.count * (d_inputs - 1), arguments);
}

circular_correlation::circular_correlation(const opencl::queue& owner, int size, int inputs,
                                           bool from_spectra)
    : d_size(in_range("fft_size", size, 1, max_fft_size)),
      d_correlator(owner, { d_size }, in_range("num_inputs", inputs, 2, max_correlator_inputs),
                   { samples::complex, from_spectra, false })
{
    const auto count = static_cast<size_t>(inputs);
    d_shape.inputs = { { d_size * sizeof(complex), count } };
    d_shape.outputs = { { d_size * sizeof(complex), count - 1 } };
}

void circular_correlation::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const strided_view& out = work.outputs.front();
    const size_t count = work.size.outputs;
    d_correlator.run(in.reach(count), { in.pitch * d_size, 0, d_size, d_size, count },
                     out.reach(count), out.pitch * d_size, d_size, d_size / 2);
}

} // namespace gr::cldsp::ops

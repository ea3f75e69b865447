// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/window_peak.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

window_peak::window_peak(const opencl::queue& owner, int64_t length, float reference)
    : d_queue(owner),
      d_length(in_range("nsamples", length, 1, 1 << 20)),
      d_chunk(power_of_two_below(std::min(size_t(8 * std::sqrt(double(d_length))), d_length))),
      d_reference(reference),
      d_find(owner, kernel_source({ "window_peak" }), {}, "chunk_peaks"),
      d_divide(owner, kernel_source({ "window_peak" }), {}, "divide_by_peak")
{
    d_shape.inputs = d_shape.outputs = { { sizeof(complex) } };
    d_shape.history = d_length - 1;
    d_shape.efficient_inputs = d_length;
    d_shape.work = 16 + double(d_length) / double(d_chunk);
}

void window_peak::reserve(amount capacity)
{
    d_peaks = opencl::buffer(d_queue, (d_shape.history + capacity.inputs) * sizeof(cl_float2));
}

void window_peak::run(const job& work)
{
    const size_t count = work.size.outputs;
    const size_t available = d_shape.history + count;
    const opencl::argument in = work.inputs.front().reach(available);
    const opencl::argument peaks = opencl::reach<cl_float2>(d_peaks, available);
    d_find.launch(divide_up(available, d_chunk),
                  { in, to_uint(available), to_uint(d_chunk), peaks });
    d_divide.launch(count, { in, to_uint(count), to_uint(d_chunk), peaks, to_uint(d_length),
                             d_reference, work.outputs.front().reach(count) });
}

} // namespace gr::cldsp::ops

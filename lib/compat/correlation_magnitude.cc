// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/correlation_magnitude.h"

#include "compat/kernel_file.h"
#include "ops/kernel_source.h"

namespace gr::cldsp::compat {

using opencl::to_uint;

correlation_magnitude::correlation_magnitude(const opencl::queue& owner, int size, int inputs,
                                             bool from_spectra)
    : circular_correlation(owner, size, inputs, from_spectra),
      d_queue(owner),
      d_points(size),
      d_kernel(owner, ops::kernel_source({}) + kernel_file("correlation_magnitude"), {},
               "correlation_magnitude")
{
    d_shape.outputs.front().item_size = d_points * sizeof(float);
}

void correlation_magnitude::reserve(ops::amount capacity)
{
    circular_correlation::reserve(capacity);
    d_correlations = opencl::buffer(d_queue, capacity.outputs * d_shape.outputs.front().count *
                                                 d_points * sizeof(ops::complex));
}

void correlation_magnitude::run(const ops::job& work)
{
    const ops::strided_view& out = work.outputs.front();
    const size_t vectors = work.size.outputs;
    const ops::strided_view correlations{ &d_correlations, d_points * sizeof(ops::complex),
                                          out.count, vectors };
    circular_correlation::run({ work.inputs, { correlations }, work.size });
    d_kernel.launch(out.count * vectors * d_points,
                    { correlations.reach(vectors), to_uint(d_points), to_uint(vectors),
                      to_uint(out.count), out.reach(vectors), to_uint(out.pitch) });
}

} // namespace gr::cldsp::compat

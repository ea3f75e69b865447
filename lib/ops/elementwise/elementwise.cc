// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/elementwise.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

elementwise::elementwise(const opencl::queue& owner, const formula& what, size_t vlen,
                         const opencl::argument& constant)
    : d_vlen(count_in_range("vlen", vlen, 1, 1 << 24)),
      d_constant(constant),
      d_kernel(owner, kernel_source({}) + what.definitions + kernel_file("elementwise"),
               opencl::defines()
                   .set("OPERATION", what.function)
                   .set("FORM", what.form)
                   .set("IN", what.in.name)
                   .set("OUT", what.out.name)
                   .set("CONSTANT", what.constant.name),
               "elementwise")
{
    const size_t fixed_inputs = what.form == formula::join ? 2 : 1;
    d_shape.inputs = { { what.in.size * vlen / what.items_per_input,
                         what.form == formula::fold ? port_group::any_count : fixed_inputs } };
    d_shape.outputs = { { what.out.size * vlen, what.form == formula::split ? 2U : 1U } };
    d_shape.decimation = d_shape.frame = what.items_per_input;
    d_shape.history = what.form == formula::pair ? 1 : 0;
}

void elementwise::run(const job& work)
{
    const lanes& in = work.inputs.front();
    const lanes& out = work.outputs.front();
    const size_t count = work.size.outputs * d_vlen;
    d_kernel.launch(count,
                    { in.reach(d_shape.history + work.size.inputs), to_uint(in.pitch * d_vlen),
                      to_uint(in.count), out.reach(work.size.outputs), to_uint(out.pitch * d_vlen),
                      to_uint(count), d_constant });
}

} // namespace gr::cldsp::ops

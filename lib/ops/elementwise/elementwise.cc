// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/elementwise.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

elementwise::elementwise(const opencl::queue& owner, const formula& what, size_t vlen,
                         const opencl::argument& constant)
    : d_vlen(count_in_range("vlen", vlen, 1, max_vlen)),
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
    port_group in{ what.in.size * vlen / what.items_per_input };
    if (what.form == formula::fold) {
        in = { in.item_size, what.least_inputs, port_group::any };
    } else if (what.form == formula::join) {
        in = { in.item_size, 2 - what.optional_ports, 2 * what.optional_ports };
    }
    d_shape.inputs = { in };
    d_shape.outputs = { { what.out.size * vlen / what.items_per_output,
                          what.form == formula::split ? 2U : 1U } };
    d_shape.optional_outputs = what.form == formula::split ? what.optional_ports : 0;
    d_shape.decimation = d_shape.frame = what.items_per_input;
    d_shape.interpolation = what.items_per_output;
    d_shape.history = what.form == formula::pair ? 1 : 0;
}

void elementwise::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const strided_view& out = work.outputs.front();
    const size_t count = work.size.outputs / d_shape.interpolation * d_vlen;
    d_kernel.launch(count,
                    { in.reach(d_shape.history + work.size.inputs), to_uint(in.pitch * d_vlen),
                      to_uint(in.count), out.reach(work.size.outputs), to_uint(out.pitch * d_vlen),
                      to_uint(count), to_uint(d_vlen), d_constant });
}

} // namespace gr::cldsp::ops

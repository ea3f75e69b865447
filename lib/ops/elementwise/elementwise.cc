// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/elementwise.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

constexpr size_t most_folded = 8;

elementwise::elementwise(const opencl::queue& owner, const formula& what, size_t vlen,
                         const opencl::argument& constant)
    : d_what(what),
      d_vlen(count_in_range("vlen", vlen, 1, max_vlen)),
      d_constant(constant),
      d_layout(owner.context()),
      d_kernel(owner,
               kernel_source({ "elements", "operations" }) + what.definitions +
                   kernel_file("elementwise"),
               d_layout.defines()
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
    d_layout.launch(d_kernel, count,
                    { in.reach(d_shape.history + work.size.inputs), to_uint(in.pitch * d_vlen),
                      to_uint(in.count), out.reach(work.size.outputs), to_uint(out.pitch * d_vlen),
                      to_uint(count), to_uint(d_vlen), d_constant });
}

std::optional<element_step> elementwise::as_step() const
{
    const size_t inputs = d_shape.inputs.front().count;
    const std::string call = std::string(d_what.function) + "(";
    element_step step{
        d_what.in, d_what.out, "x0", { d_what.constant.name }, 0, d_what.definitions
    };
    switch (d_what.form) {
    case formula::map:
        step.expression = call + "x0, k)";
        return step;
    case formula::fold:
        for (size_t port = 1; port < inputs; ++port) {
            step.expression = "(IN)" + call + step.expression + ", x" + std::to_string(port) + ")";
        }
        // A macro may name an operand twice, so its text can double with each input.
        return inputs <= most_folded ? std::optional(step) : std::nullopt;
    case formula::join:
        step.expression = call + (inputs > 1 ? "x0, x1)" : "x0, 0)");
        return step;
    case formula::pair:
        step.expression = call + "x0, x1, k)";
        step.lag = d_vlen;
        return step;
    default:
        return {};
    }
}

void elementwise::add_step_arguments(std::vector<opencl::argument>& arguments) const
{
    arguments.push_back(d_constant);
}

} // namespace gr::cldsp::ops

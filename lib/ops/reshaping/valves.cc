// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/valves.h"

namespace gr::cldsp::ops {

valve::valve(const opencl::queue& /*owner*/, size_t item_size)
{
    d_shape.inputs = d_shape.outputs = { { checked_item_size(item_size), 1, port_group::any } };
    d_shape.variable_rate = d_shape.passes_through = true;
}

void valve::connect(size_t inputs, size_t outputs)
{
    require_pairs(inputs, outputs);
    op::connect(inputs, outputs);
}

amount valve::fit(amount limit) const
{
    return d_open ? op::fit(limit) : amount{ limit.inputs, 0 };
}

tag_map valve::tag_places() const { return { d_open ? 0 : std::numeric_limits<int64_t>::min() }; }

switchover::switchover(const opencl::queue& owner, size_t item_size, size_t input, size_t output)
    : valve(owner, item_size)
{
    choose(input, output);
}

void switchover::choose(size_t input, size_t output)
{
    d_shape.route = { count_in_range("input_index", input, 0, d_ports.inputs - 1),
                      count_in_range("output_index", output, 0, d_ports.outputs - 1) };
}

void switchover::connect(size_t inputs, size_t outputs)
{
    d_ports = { inputs, outputs };
    choose(d_shape.route.input, d_shape.route.output);
    d_shape.inputs.front().count = inputs;
    d_shape.outputs.front().count = outputs;
}

quota::quota(const opencl::queue& /*owner*/, size_t item_size, uint64_t items) : d_length(items)
{
    d_shape.inputs = d_shape.outputs = { { checked_item_size(item_size) } };
    d_shape.optional_outputs = 1;
    d_shape.passes_through = true;
}

void quota::connect(size_t /*inputs*/, size_t outputs)
{
    d_shape.outputs.assign(outputs, d_shape.inputs.front());
}

amount quota::fit(amount limit) const
{
    const auto items =
        size_t(std::min<uint64_t>(limit.inputs, has_finished() ? 0 : d_length - d_passed));
    return d_shape.outputs.empty() ? amount{ items, 0 } : op::fit({ items, limit.outputs });
}

drain::drain(const opencl::queue& /*owner*/, size_t item_size)
{
    d_shape.inputs = { { checked_item_size(item_size), 1, port_group::any } };
    d_shape.passes_through = true;
}

muter::muter(const opencl::queue& owner, size_t item_size, bool muted) : gather(owner, item_size)
{
    d_shape.passes_through = true;
    set_muted(muted);
}

} // namespace gr::cldsp::ops

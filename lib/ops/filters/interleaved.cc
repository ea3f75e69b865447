// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/interleaved.h"

#include <numeric>

namespace gr::cldsp::ops {

//! Takes items from the ports in turn, from port `first` on.
class interleaved::merger : public gather
{
public:
    merger(const opencl::queue& owner, size_t item_size, size_t first)
        : gather(owner, item_size), d_first(first)
    {
    }

private:
    pattern pattern_for(const job& work) const override
    {
        const strided_view& in = work.inputs.front();
        pattern way{ d_item_size, 0, d_first, in.count };
        way.group_step = d_item_size;
        way.piece_step = in.pitch * d_item_size;
        return way;
    }

    const size_t d_first;
};

interleaved::interleaved(const opencl::queue& owner, size_t ports, std::unique_ptr<op> inner,
                         size_t lead)
    : d_queue(owner), d_ports(ports), d_lead(lead), d_inner(std::move(inner))
{
    const stream_shape& inside = d_inner->shape();
    const size_t item_size = inside.inputs.front().item_size;
    const size_t common = std::gcd(inside.decimation, ports);
    d_shape = inside;
    d_shape.inputs = { { item_size, ports } };
    d_shape.decimation = inside.decimation / common;
    d_shape.interpolation = inside.interpolation * ports / common;
    d_shape.frame = std::lcm(inside.frame, ports) / ports;
    d_shape.history = divide_up(inside.history - std::min(inside.history, lead), ports);
    d_shape.efficient_inputs = divide_up(inside.efficient_inputs, ports);
    d_shape.most_inputs = inside.most_inputs / ports;
    d_shape.work = inside.work * double(ports);
    d_merger =
        std::make_unique<merger>(owner, item_size, d_shape.history * ports + lead - inside.history);
}

void interleaved::connect(size_t /*inputs*/, size_t outputs)
{
    d_inner->connect(1, outputs);
    d_shape.outputs = d_inner->shape().outputs;
}

void interleaved::reserve(amount capacity)
{
    const stream_shape& shape = d_inner->shape();
    d_inner->reserve(inside(capacity));
    d_stream = opencl::buffer(d_queue, (shape.history + inside(capacity).inputs) *
                                           shape.inputs.front().item_size);
}

void interleaved::run(const job& work)
{
    const size_t items = d_inner->shape().history + inside(work.size).inputs;
    const strided_view stream{ &d_stream, work.inputs.front().item_size, 1, items };
    d_merger->run(
        { work.inputs, { stream }, { d_shape.history + work.size.inputs, items - d_lead } });
    d_inner->run({ { stream }, work.outputs, inside(work.size) });
}

void interleaved::inherit_state(const op& previous)
{
    d_inner->inherit_state(dynamic_cast<const interleaved&>(previous).inner());
}

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/each_stream.h"

namespace gr::cldsp::compat {

each_stream::each_stream(const opencl::queue& owner, std::unique_ptr<ops::op> one, size_t streams)
    : d_queue(owner), d_copier(owner), d_one(std::move(one))
{
    d_shape = d_one->shape();
    d_shape.inputs.front().count = d_shape.outputs.front().count = streams;
}

void each_stream::reserve(ops::amount capacity)
{
    d_one->reserve(capacity);
    d_in = opencl::buffer(d_queue, capacity.inputs * d_shape.inputs.front().item_size);
    d_out = opencl::buffer(d_queue, capacity.outputs * d_shape.outputs.front().item_size);
}

void each_stream::run(const ops::job& work)
{
    const ops::strided_view& in = work.inputs.front();
    const ops::strided_view& out = work.outputs.front();
    const size_t items = work.size.outputs;
    const ops::job one{ { { &d_in, in.item_size, 1, items } },
                        { { &d_out, out.item_size, 1, items } },
                        work.size };
    for (size_t port = 0; port < in.count; ++port) {
        d_copier.run({ { in.memory, in.offset(port), &d_in, 0, items * in.item_size } });
        d_one->run(one);
        d_copier.run({ { &d_out, 0, out.memory, out.offset(port), items * out.item_size } });
    }
}

} // namespace gr::cldsp::compat

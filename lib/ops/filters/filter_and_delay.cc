// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/filter_and_delay.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

filter_and_delay::filter_and_delay(const opencl::queue& owner, const std::vector<float>& taps)
    : d_queue(owner),
      d_filter(owner, { samples::real, { taps.begin(), taps.end() } }),
      d_join(owner, kernel_source({ "delay_and_join" }), {}, "delay_and_join")
{
    d_shape = d_filter.shape();
    d_shape.inputs = { { sizeof(float), 1, 2 } };
    d_shape.outputs = { { sizeof(complex) } };
    d_shape.history_may_grow = false;
}

//! The filter needs its input at the start of a buffer, so each port is a group.
void filter_and_delay::connect(size_t inputs, size_t /*outputs*/)
{
    d_shape.inputs.assign(inputs, { sizeof(float) });
}

void filter_and_delay::reserve(amount capacity)
{
    d_filter.reserve(capacity);
    d_filtered = opencl::buffer(d_queue, capacity.outputs * sizeof(float));
}

void filter_and_delay::run(const job& work)
{
    const size_t count = work.size.outputs;
    const strided_view filtered{ &d_filtered, sizeof(float), 1, count };
    d_filter.run({ { work.inputs.back() }, { filtered }, work.size });
    d_join.launch(count, { work.inputs.front().reach(d_shape.history + count),
                           opencl::to_uint((d_shape.history + 1) / 2), filtered.reach(count),
                           opencl::to_uint(count), work.outputs.front().reach(count) });
}

} // namespace gr::cldsp::ops

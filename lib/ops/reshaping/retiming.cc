// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/retiming.h"

#include <stdexcept>

namespace gr::cldsp::ops {

shifter::shifter(const opencl::queue& owner, size_t item_size, int64_t later, bool many_ports)
    : gather(owner, item_size)
{
    set_shift(later);
    d_shape.inputs = d_shape.outputs = { { item_size, 1, many_ports ? port_group::any : 0 } };
    d_shape.variable_rate = true;
}

void shifter::set_shift(int64_t later)
{
    if (later > 0) {
        in_range("delay", later, 0, int64_t(max_item_bytes / d_item_size));
    }
    d_pending += later - std::exchange(d_shape.shift, later);
    // Where the stream meets its own delayed copy, a ring must hold as much as the zeros replace.
    d_shape.efficient_inputs = size_t(std::max<int64_t>(later, 1));
}

void shifter::connect(size_t inputs, size_t outputs)
{
    require_pairs(inputs, outputs);
    op::connect(inputs, outputs);
}

amount shifter::fit(amount limit) const
{
    const int64_t outputs =
        std::clamp<int64_t>(int64_t(limit.inputs) + d_pending, 0, int64_t(limit.outputs));
    return { size_t(std::clamp<int64_t>(outputs - d_pending, 0, int64_t(limit.inputs))),
             size_t(outputs) };
}

void shifter::advance(amount done) { d_pending += int64_t(done.inputs) - int64_t(done.outputs); }

gather::pattern shifter::pattern_for(const job& work) const
{
    pattern way{ d_item_size };
    way.zeros = size_t(std::clamp<int64_t>(d_pending, 0, int64_t(work.size.outputs)));
    way.first = size_t(std::max<int64_t>(-d_pending, 0)) * d_item_size;
    way.group_step = d_item_size;
    way.port_step = work.inputs.front().pitch * d_item_size;
    return way;
}

thinner::thinner(const opencl::queue& owner, size_t item_size, int64_t period)
    : gather(owner, item_size)
{
    d_shape.decimation = in_range("n", period, 1, std::numeric_limits<int>::max());
    d_shape.variable_rate = true;
}

amount thinner::fit(amount limit) const { return fit_periods(limit, d_shape.decimation, d_seen); }

gather::pattern thinner::pattern_for(const job& /*work*/) const
{
    pattern way{ d_item_size };
    way.first = (d_shape.decimation - 1 - d_seen) * d_item_size;
    way.group_step = d_shape.decimation * d_item_size;
    return way;
}

sampler::sampler(const opencl::queue& owner, size_t item_size) : gather(owner, item_size)
{
    d_shape.decimation = std::numeric_limits<int>::max();
    d_shape.variable_rate = true;
}

amount sampler::fit(amount limit) const
{
    return limit.inputs > 0 && limit.outputs > 0 ? amount{ limit.inputs, 1 } : amount{};
}

gather::pattern sampler::pattern_for(const job& work) const
{
    pattern way{ d_item_size };
    way.first = (work.size.inputs - 1) * d_item_size;
    return way;
}

repeater::repeater(const opencl::queue& owner, size_t item_size, int64_t times)
    : gather(owner, item_size)
{
    d_shape.interpolation = in_range("repeat", times, 1, int64_t(max_item_bytes / d_item_size));
    d_shape.history = 1;
    d_shape.variable_rate = true;
}

amount repeater::fit(amount limit) const
{
    const size_t outputs = std::min(limit.outputs, d_owed + limit.inputs * d_shape.interpolation);
    return { divide_up(outputs - std::min(outputs, d_owed), d_shape.interpolation), outputs };
}

void repeater::advance(amount done)
{
    d_owed = d_owed + done.inputs * d_shape.interpolation - done.outputs;
}

void repeater::inherit_state(const op& previous)
{
    d_owed = std::min(dynamic_cast<const repeater&>(previous).d_owed, d_shape.interpolation);
}

gather::pattern repeater::pattern_for(const job& /*work*/) const
{
    pattern way{ d_item_size };
    way.group = d_shape.interpolation;
    way.phase = way.group - d_owed;
    way.group_step = d_item_size;
    return way;
}

} // namespace gr::cldsp::ops

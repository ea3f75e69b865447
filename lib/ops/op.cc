// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/op.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gr::cldsp::ops {

size_t stream_shape::watchdog_limit(const opencl::device& target, size_t sharing) const
{
    // Meant to take a tenth of a second or two. Intel's compute units are the smallest.
    const int bits = target.type == opencl::device_type::cpu ? 30 : target.discrete() ? 29 : 26;
    const double budget = std::ldexp(std::max(target.compute_units, 1U), bits);
    double bytes = 0; // Moving one takes about as long as a multiply-add.
    for (const port_group& group : inputs) {
        bytes += double(group.item_size * group.count);
    }
    for (const port_group& group : outputs) {
        bytes += double(group.item_size * group.count * interpolation) / double(decimation);
    }
    return launch_of(size_t(budget / double(sharing) / std::max(work + bytes, 1.0))).inputs;
}

void op::connect(size_t inputs, size_t outputs)
{
    for (const auto& [groups, count] :
         { std::pair(&d_shape.inputs, inputs), std::pair(&d_shape.outputs, outputs) }) {
        if (!groups->empty() && groups->front().most > 0) {
            groups->front().count = count;
        }
    }
}

void op::require_pairs(size_t inputs, size_t outputs)
{
    if (inputs != outputs) {
        throw std::invalid_argument("each input needs an output, but the flowgraph connects " +
                                    std::to_string(inputs) + " and " + std::to_string(outputs));
    }
}

amount op::fit_periods(amount limit, size_t period, size_t seen)
{
    const size_t inputs = std::min(limit.inputs, (limit.outputs + 1) * period - 1 - seen);
    return { inputs, (seen + inputs) / period };
}

amount op::fit_with_headroom(amount limit) const
{
    if (limit.inputs == 0 || limit.outputs < d_shape.least_outputs()) {
        return {};
    }
    const auto usual = size_t(double(limit.outputs - d_shape.burst) / d_shape.headroom);
    const size_t inputs = std::clamp<size_t>(std::min(usual, d_shape.usual_outputs(limit.inputs)) *
                                                 d_shape.decimation / d_shape.interpolation,
                                             1, limit.inputs);
    return { inputs, std::min(d_shape.most_outputs(inputs), limit.outputs) };
}

amount op::fit(amount limit) const
{
    const size_t outputs_per_frame = d_shape.most_outputs(d_shape.frame);
    const size_t frames = std::min(limit.inputs / d_shape.frame, limit.outputs / outputs_per_frame);
    return { frames * d_shape.frame, frames * outputs_per_frame };
}

} // namespace gr::cldsp::ops

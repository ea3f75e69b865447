// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/op.h"

#include <algorithm>
#include <cmath>

namespace gr::cldsp::ops {

size_t stream_shape::bearable_inputs(const opencl::device& target) const
{
    // Meant to take a tenth of a second or two. Intel's compute units are the smallest.
    const int bits = target.type == opencl::device_type::cpu ? 30 : target.discrete() ? 29 : 26;
    const double budget = std::ldexp(std::max(target.compute_units, 1U), bits);
    double bytes = 0; // Moving one takes about as long as a multiply-add.
    for (const port_group& group : inputs) {
        bytes += double(group.item_size * std::max<size_t>(group.count, 1));
    }
    for (const port_group& group : outputs) {
        bytes += double(group.item_size * group.count * interpolation) / double(decimation);
    }
    return launch_of(size_t(budget / std::max(work + bytes, 1.0))).inputs;
}

amount op::fit(amount limit) const
{
    const size_t outputs_per_frame = d_shape.most_outputs(d_shape.frame);
    const size_t frames = std::min(limit.inputs / d_shape.frame, limit.outputs / outputs_per_frame);
    return { frames * d_shape.frame, frames * outputs_per_frame };
}

} // namespace gr::cldsp::ops

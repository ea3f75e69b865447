// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/op.h"

#include <algorithm>

namespace gr::cldsp::ops {

amount op::fit(amount limit) const
{
    const size_t outputs_per_frame = d_shape.most_outputs(d_shape.frame);
    const size_t frames = std::min(limit.inputs / d_shape.frame, limit.outputs / outputs_per_frame);
    return { frames * d_shape.frame, frames * outputs_per_frame };
}

} // namespace gr::cldsp::ops

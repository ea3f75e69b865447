// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/graph.h"
#include "ops/op.h"

#include <optional>

namespace gr::cldsp {

/*!
 * The bytes of one port in a launch. A bus reaches its speed only with megabytes a transfer. On a
 * CPU each launch wakes the driver's threads several times, which must be spread over much work,
 * but not over more than fits the cache.
 */
size_t port_bytes(const opencl::device& target);

//! The least factor on those bytes, where the widest edge is `thinness` times as wide as the mean.
double widening_for_split(double thinness, bool on_cpu);

//! The launch size for an op by itself: `max_batch` inputs, or with 0 what suits the device.
ops::amount launch_alone(const ops::stream_shape& shape, const opencl::device& target,
                         size_t max_batch);

/*!
 * How large launches and high-water marks may get. One batch of the stream goes through all blocks,
 * so a block behind a decimator gets launches to match.
 */
struct sizes {
    //! What one of our nodes asks for.
    struct request {
        ops::stream_shape shape;
        const opencl::device* target;
        size_t max_batch;
        size_t rounds_in_flight;
    };

    /*!
     * There is a request for each node that is ours, and for each edge the most that the user lets
     * it hold. `scale`, up to 1, shrinks all that the user has not fixed, to fit in less memory.
     */
    sizes(const graph& shape, const std::vector<std::optional<request>>& requests,
          const std::vector<size_t>& limits, double scale);

    std::vector<ops::amount> launches; //!< For each node that is ours
    std::vector<size_t> marks;         //!< The largest, for each edge
    bool scalable = false;             //!< Whether `scale` changes anything
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/costs.h"
#include "graph/graph.h"
#include "graph/merging.h"

#include <cmath>
#include <optional>

namespace gr::cldsp {

/*!
 * The pass that decides which of the blocks that can move to a device should. It reads no clock, so
 * the same graph and figures always give the same answer.
 *
 * Take a file, a filter that costs stock 100 ns a sample, a multiply of 1 ns, and a sink. The
 * filter is the slowest stage, and costs 2 ns on the device with both transfers, so it moves. The
 * multiply moves with it if its kernel costs less than stock's block, since it adds no transfer.
 * Without the filter, it would not repay the transfers, and would stay.
 *
 * With a price on each block for either side and on each edge for crossing, the cheapest split is a
 * minimum cut. The slowest stage is no such sum. So the pass makes a cut for each of a few limits
 * on a stage's time, and takes the one whose estimate is best.
 *
 * All times are for one item on edge 0.
 */
struct placing {
    enum class side { host, device, either };

    struct block {
        side allowed = side::host;
        block_shape shape;
        std::optional<twin_cost> cost;
        size_t kind = 0; //!< Blocks of one kind share their kernels.
    };

    //! What is known about the stream.
    struct job {
        bool paced = false;
        double pace = 0;          //!< In items a second, or 0 if that is not known
        double length = INFINITY; //!< In items
    };

    struct estimate {
        double seconds = 0; //!< Of the slowest stage, or of all the cores together
        double core_seconds = 0;
    };

    enum class verdict { gains, too_short, saves_little, gains_little };

    //! `shape` has been analysed, and has a node for each of `blocks`.
    placing(const graph& shape, const std::vector<block>& blocks, const job& stream,
            const machine_costs& costs, const merging& passes = {});

    verdict outcome = verdict::gains_little;
    std::vector<bool> moved;
    estimate before; //!< With all blocks on the host that may be
    estimate after;
    std::vector<double> stock_seconds; //!< For each node
    std::vector<double> device_seconds;
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/placing.h"

namespace gr::cldsp {

/*!
 * What each block's work costs on the device, once the passes of pipeline/stages.h have merged it.
 * Blocks that merge share the price, on the assumption that all of them move.
 */
struct merged_prices {
    merged_prices(const graph& shape, const std::vector<placing::block>& blocks,
                  const machine_costs& costs, const merging& passes);

    std::vector<price> kernels;   //!< For each node, and each item on edge 0
    std::vector<price> launches;  //!< For each node, and each round
    std::vector<price> transfers; //!< For each edge, and each round in which it crosses the bus
};

} // namespace gr::cldsp

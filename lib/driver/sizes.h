// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/scan.h"
#include "ops/op.h"

namespace gr::cldsp {

/*!
 * How large launches and rings may get. One batch of the stream goes through all blocks, so a block
 * behind a decimator gets buffers to match.
 */
struct sizes {
    //! `scale`, up to 1, makes all that the user has not fixed smaller, to fit in less memory.
    sizes(const scan& found, double scale);

    std::vector<ops::amount> launches; //!< For each node that is ours
    std::vector<size_t> windows;       //!< The largest, for each edge
    std::vector<size_t> rings;         //!< The items that each edge's ring must have
    bool scalable = false;             //!< Whether `scale` changes anything
};

} // namespace gr::cldsp

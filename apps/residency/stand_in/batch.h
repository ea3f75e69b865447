// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "address_space.h"

namespace gr::cldsp::stand_in {

//! The addresses that a GPU context keeps from one batch to the next.
struct heaps {
    uint64_t dynamic = 0;
    uint64_t arguments = 0;
    uint64_t code = 0;
    uint64_t descriptors = 0; //!< An offset in the dynamic heap
};

/*!
 * Follows Gen9 commands from `start` to the end of the batch. It writes the tags by which the
 * driver sees that work is complete, and does the driver's own copies and fills. No other kernel
 * runs.
 */
void run_batch(const address_space& memory, heaps& bases, uint64_t start);

} // namespace gr::cldsp::stand_in

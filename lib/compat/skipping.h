// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/driver.h"

// For the old blocks that pass over input. Only from the block's own thread.

namespace gr::cldsp::compat {

inline size_t waiting_at(driver& owner, size_t port) { return owner.input(port).available().first; }

//! Passes over some of the waiting items of one input, unseen by the op.
inline void discard(driver& owner, size_t port, size_t items) { owner.input(port).consume(items); }

} // namespace gr::cldsp::compat

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "address_space.h"

namespace gr::cldsp::stand_in {

/*!
 * The driver reads, writes, copies and fills buffers by kernels of its own. If `code` is one of
 * those, this does what it would do for so many work-items.
 */
void imitate_built_in(const address_space& memory, uint64_t code, uint64_t arguments,
                      uint64_t items);

} // namespace gr::cldsp::stand_in

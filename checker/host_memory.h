// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "range.h"

// What Intel's NEO driver does with the host pointer of a read or write (docs/intel-crash.md).

namespace gr::cldsp::checker {

/// Whether NEO hands a request for `wanted` the wrapper that it made for `held`.
bool reuses_wrapper(range held, range wanted);

/// Whether a page fragment of `wanted` crosses the edge of one of `held`.
bool fragments_conflict(range held, range wanted);

/// Whether `address` lies in a shared memory mapping, as every GNU Radio ring does.
bool is_shared_memory(uintptr_t address);

} // namespace gr::cldsp::checker

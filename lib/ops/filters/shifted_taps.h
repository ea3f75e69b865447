// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

namespace gr::cldsp::ops {

//! Tap k of one filter is that of another, turned by `phase` + k * `step`. 2^64 is one turn.
struct tap_shift {
    cl_ulong phase = 0;
    cl_ulong step = 0;
};

//! The shift that makes `taps` of `prototype`, to within their rounding, if there is one.
std::optional<tap_shift> find_shift(const std::vector<complex>& prototype,
                                    const std::vector<complex>& taps);

} // namespace gr::cldsp::ops

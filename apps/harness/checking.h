// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/workload.h"

#include <cstring>

namespace gr::cldsp::harness {

//! `size` bytes of repeatable noise: within 1 for floats, over the whole range for integers.
bytes noise(size_t size, element kind, unsigned seed);

//! Noise for each input of `made`, about `work.check_samples` long.
std::vector<bytes> check_inputs(const workload& work, const circuit& made);

//! Feeds `inputs` to the circuit in `graph`.
void feed(gr::top_block& graph, const circuit& made, const std::vector<bytes>& inputs);

//! Runs the circuit over `inputs` and returns its outputs. A source is cut off after
//! `source_bytes`.
std::vector<bytes> run_through(const circuit& made, const std::vector<bytes>& inputs,
                               size_t source_bytes = 0);

/*!
 * The largest difference, as a share of the largest expected value. Stock blocks may lose their
 * tail, so `expected` may be shorter; if it is empty, or `actual` is shorter, the result is
 * infinite.
 */
double relative_error(const std::vector<bytes>& actual, const std::vector<bytes>& expected,
                      element kind);

//! The error of our blocks against the workload's reference. Compare it with `work.tolerance`.
double check(const workload& work, const target& where);

template <class T>
std::vector<T> values_of(const bytes& raw)
{
    std::vector<T> values(raw.size() / sizeof(T));
    std::copy_n(raw.begin(), values.size() * sizeof(T), reinterpret_cast<uint8_t*>(values.data()));
    return values;
}

template <class T>
bytes bytes_of(const std::vector<T>& values)
{
    const auto* const first = reinterpret_cast<const uint8_t*>(values.data());
    return { first, first + values.size() * sizeof(T) };
}

} // namespace gr::cldsp::harness

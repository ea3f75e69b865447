// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// Small arithmetic and argument checks that the ops share.

namespace gr::cldsp::ops {

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

constexpr bool is_power_of_two(size_t value) { return value != 0 && (value & (value - 1)) == 0; }

constexpr size_t power_of_two_above(size_t least)
{
    size_t power = 1;
    while (power < least) {
        power *= 2;
    }
    return power;
}

constexpr size_t power_of_two_below(size_t most) { return power_of_two_above(most + 1) / 2; }

//! `value`, or std::invalid_argument naming it and its range.
size_t in_range(const std::string& name, int64_t value, int64_t least, int64_t most);

//! The length of a list, or std::invalid_argument naming it and its range.
size_t count_in_range(const std::string& name, size_t count, size_t least, size_t most);

//! `value`, or std::invalid_argument naming it if it is NaN or infinite.
double finite(const std::string& name, double value);

//! A finite `value` above zero, or std::invalid_argument naming it.
double positive(const std::string& name, double value);

//! `value`, or std::invalid_argument naming it and its range.
double between(const std::string& name, double value, double least, double most);

//! A phase as kernels take it: the fractional part of `turns`, with 2^64 for a whole turn.
uint64_t phase_of_turns(long double turns);

} // namespace gr::cldsp::ops

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and times as headers and metadata hold them.

namespace gr::cldsp::files {

//! A time in UTC. One double would be coarser than a sample.
struct instant {
    //! From the year, month, day, hour, minute and second. Nothing if there is no such time.
    static std::optional<instant> of(const std::array<int, 6>& parts, double fraction = 0);

    //! From ISO 8601, or from DADA's form, which has a hyphen in place of the T.
    static std::optional<instant> of(const std::string& text);

    instant after(double seconds) const;
    double since(const instant& earlier) const;

    int64_t whole; //!< Seconds since 1970
    double fraction;
};

//! The unsigned integer in `count` bytes from `at` on, or 0 if the bytes end before it does.
uint64_t integer_at(std::string_view bytes, size_t at, size_t count, bool big_endian = false);

//! A decimal number with nothing else around it, whatever the locale.
std::optional<double> plain_number(const std::string& digits);

} // namespace gr::cldsp::files

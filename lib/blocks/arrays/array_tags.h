// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <cmath>
#include <optional>

// The tags that pass from a radio or a sequence_aligner, through xengine, to visibility_sink.

namespace gr::cldsp {

constexpr const char* aligned_tag = "aligned";
constexpr const char* filled_tag = "filled"; //!< The number of zeros that start here
constexpr const char* first_sample_tag = "first_sample";
constexpr const char* counts_tag = "counts"; //!< The valid spectra of each product
constexpr const char* timed_tag = "timed";   //!< A spectrum's index, and the rx_time that it had

constexpr const char* time_tag = "rx_time";
constexpr const char* rate_tag = "rx_rate";
constexpr const char* frequency_tag = "rx_freq";

inline std::optional<double> real_in(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value)) {
        return double(pmt::to_uint64(value));
    }
    const bool is_real = pmt::is_real(value) || pmt::is_integer(value);
    return is_real && std::isfinite(pmt::to_double(value)) ? std::optional(pmt::to_double(value))
                                                           : std::nullopt;
}

//! Seconds, from a USRP's pair of whole ones and a fraction. 64 bits keep a tenth of a nanosecond.
inline std::optional<long double> time_in(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2) {
        return {};
    }
    const auto whole = real_in(pmt::tuple_ref(value, 0));
    const auto fraction = real_in(pmt::tuple_ref(value, 1));
    return whole && fraction ? std::optional(static_cast<long double>(*whole) + *fraction)
                             : std::nullopt;
}

inline pmt::pmt_t time_value(long double seconds)
{
    const long double whole = std::floor(std::max(seconds, 0.0L));
    return pmt::make_tuple(pmt::from_uint64(uint64_t(whole)),
                           pmt::from_double(double(seconds - whole)));
}

} // namespace gr::cldsp

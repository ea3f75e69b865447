// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gr::cldsp {

/*!
 * Decides when an input that is being dropped will not come into line with the others.
 *
 * No count of items suits both samples and spectra, or both radios and files, so this goes by time.
 */
class alignment_watchdog
{
public:
    using clock = std::chrono::steady_clock;

    //! Call it after each drop, with the items still to go if the input has a sequence number.
    bool is_hopeless(uint64_t dropped, std::optional<uint64_t> behind,
                     clock::time_point now = clock::now())
    {
        // A pause of the source or of the process counts as one second.
        d_seconds +=
            std::min(std::chrono::duration<double>(now - d_last.value_or(now)).count(), 1.0);
        d_last = now;
        d_dropped += double(dropped);
        return d_seconds >= trial_seconds &&
               (!behind || double(*behind) * d_seconds > d_dropped * longest_wait_seconds);
    }

private:
    static constexpr double trial_seconds = 10;
    static constexpr double longest_wait_seconds = 600;

    std::optional<clock::time_point> d_last;
    double d_seconds = 0;
    double d_dropped = 0;
};

//! Whether a counter that is at `number` instead of `due` has restarted, and not repeated a packet.
inline bool has_restarted(uint64_t number, uint64_t due)
{
    constexpr uint64_t longest_repeat = 1 << 16;
    return number < due && due - number > longest_repeat;
}

inline std::string not_aligned_message(size_t input, uint64_t dropped,
                                       std::optional<uint64_t> number)
{
    return "input " + std::to_string(input) + " dropped " + std::to_string(dropped) +
           " items and " +
           (number ? "is still behind, at sequence number " + std::to_string(*number)
                   : "has had no tag with a sequence number");
}

inline std::string restarted_message(size_t input, uint64_t number, uint64_t others)
{
    return "the counter of input " + std::to_string(input) + " restarted at " +
           std::to_string(number) + ", while others went on at " + std::to_string(others);
}

} // namespace gr::cldsp

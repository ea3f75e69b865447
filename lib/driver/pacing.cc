// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/pacing.h"

#include <algorithm>

namespace gr::cldsp {

namespace {

constexpr std::chrono::milliseconds metering_period{ 200 };
// Items that only fill empty rings further on count as moved too. Allowing all of them again would
// double the backlog with each block in a chain.
constexpr uint64_t allowed_share = 4;

constexpr std::chrono::milliseconds fork_stall{ 200 };

constexpr std::chrono::milliseconds longest_eagerness{ 512 };

} // namespace

size_t backlog_limit::update(pacing_clock::time_point now, const traffic& seen, size_t floor)
{
    const std::chrono::duration<double> elapsed = now - d_since;
    if (elapsed >= metering_period) {
        d_previous = uint64_t(double(seen.drained - d_drained_then) * (metering_period / elapsed));
        d_drained_then = seen.drained;
        d_since = now;
    }
    const size_t by_rate = std::max(d_previous, seen.drained - d_drained_then) / allowed_share;
    const size_t limit = std::max({ by_rate, floor, d_proven_need });

    const uint64_t queued = seen.written - seen.drained;
    if (seen.drained != d_drained || queued < limit / 2 || !seen.others_starved) {
        d_drained = seen.drained;
        d_last_flow = now;
    } else if (now - d_last_flow > fork_stall) {
        d_last_flow = now;
        return d_proven_need = 2 * std::max<size_t>(queued, limit);
    }
    return limit;
}

pacing_clock::duration gatherer::patience(pacing_clock::time_point now, size_t level)
{
    if (now < d_eager_until) {
        return {};
    }
    if (level != d_level || !d_waited) {
        d_level = level;
        d_changed = now;
    }
    const auto due = d_launched + period;
    if (now < due) {
        d_waited = true;
        return due - now;
    }
    if (d_waited && now - d_changed >= period / 2) {
        d_eager_until = now + d_eager_for;
        d_eager_for = std::min<pacing_clock::duration>(2 * d_eager_for, longest_eagerness);
    } else if (d_waited) {
        d_eager_for = period;
    }
    return {};
}

void gatherer::launched(pacing_clock::time_point now)
{
    d_launched = now;
    d_waited = false;
}

} // namespace gr::cldsp

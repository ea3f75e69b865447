// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/pacer.h"

#include <algorithm>
#include <array>
#include <map>

namespace gr::cldsp {

namespace {

// Times, in seconds.
constexpr double added_delay = 0.08; //!< Along a whole path, beyond what stock's rings hold
constexpr double metering_period = 0.1;
constexpr double longest_period = 1; //!< A period goes on until something has come through.
constexpr double deadlock_time = 0.02;

//! Each block's launch costs the host some 50 µs, so wide flowgraphs must launch less often.
constexpr std::chrono::microseconds gather_time_a_block{ 200 };
constexpr std::chrono::microseconds least_gather_time{ 4'000 };
constexpr std::chrono::microseconds most_gather_time{ 40'000 };

constexpr size_t rates_kept = 5;

//! A share of the time that counts as nearly all of it
constexpr double mostly = 0.7;

double in_seconds(pacing_clock::duration time)
{
    return std::chrono::duration<double>(time).count();
}

uint64_t taken_from(const traffic::edge& counts)
{
    const auto most = std::max_element(counts.queued.begin(), counts.queued.end());
    return counts.written - (most != counts.queued.end() ? *most : 0);
}

} // namespace

pacer::pacer(const graph& shape, std::vector<size_t> most)
    : d_shape(shape),
      d_most(std::move(most)),
      d_lags(shape.edges.size()),
      d_behind(shape.edges.size()),
      d_tallies(shape.edges.size())
{
    std::map<size_t, double> stock;
    for (const graph::edge& each : shape.edges) {
        d_windows.push_back(std::min(each.stock_items, d_most[d_windows.size()]));
        if (each.paced) {
            double& least = stock.try_emplace(each.level, unlimited).first->second;
            least = std::min(least, double(each.stock_items) / each.share);
        }
    }
    for (const auto& [level, flow] : stock) {
        d_stock_by_level.push_back(flow);
    }
    std::sort(d_stock_by_level.begin(), d_stock_by_level.end());

    int ours = 0;
    for (size_t index = 0; index < shape.nodes.size(); ++index) {
        if (shape.ours(index)) {
            ++ours;
        } else {
            d_meters.push_back({ index });
        }
    }
    d_gather_time = std::clamp(ours * gather_time_a_block, least_gather_time, most_gather_time);
}

void pacer::update(const traffic& seen)
{
    if (!d_last_look) {
        d_last_look = seen.now;
        d_period = d_turn = d_loop_moved = mark_of(seen);
    }
    d_done = std::max(d_done, flow_done(seen));
    watch_meters(seen);
    const double elapsed = in_seconds(seen.now - d_period.time);
    if (elapsed >= (d_done > d_period.done ? metering_period : longest_period)) {
        close_period(seen);
    }
    grow_if_launches_are_too_small(seen);
    watch_loops(seen);
    d_last_look = seen.now;

    const double so_far = (d_done - d_period.done) / std::max(elapsed, metering_period);
    const double pace = std::min(std::max(d_last_rate, so_far), outside_pace(seen, false));
    const double flow = window_for(pace);
    for (size_t index = 0; index < d_windows.size(); ++index) {
        const graph::edge& each = d_shape.edges[index];
        const auto least = double(std::max(each.stock_items, seen.edges[index].least));
        // Shares come from the rates that blocks declare, which may be wrong or change.
        const double by_pace = std::min(flow * each.share, 2 * added_delay * own_rate(seen, index));
        const double wanted =
            std::max({ least, by_pace, d_grown * each.share }) + double(d_lags[index]);
        d_windows[index] = size_t(std::min(wanted, double(d_most[index])));
    }
}

bool pacer::backed_up(const traffic& seen, graph::input at) const
{
    return 2 * seen.edges[at.edge].queued[at.reader] >= d_windows[at.edge];
}

bool pacer::backed_up(const traffic& seen, size_t edge) const
{
    const std::vector<size_t>& queued = seen.edges[edge].queued;
    return !queued.empty() &&
           2 * *std::max_element(queued.begin(), queued.end()) >= d_windows[edge];
}

bool pacer::holds_back(const traffic& seen, size_t node) const
{
    const graph::node& block = d_shape.nodes[node];
    const auto full = [&](auto where) { return backed_up(seen, where); };
    return std::all_of(block.inputs.begin(), block.inputs.end(), full) &&
           std::none_of(block.outputs.begin(), block.outputs.end(), full);
}

double pacer::own_rate(const traffic& seen, size_t edge) const
{
    const double elapsed = std::max(in_seconds(seen.now - d_period.time), metering_period);
    const double so_far = double(taken_from(seen.edges[edge])) - double(d_tallies[edge].at_start);
    return std::max(d_tallies[edge].last_rate, so_far / elapsed);
}

double pacer::taken_by(const traffic& seen, size_t node) const
{
    if (d_shape.nodes[node].inputs.empty()) {
        return double(seen.edges[d_shape.nodes[node].outputs.front()].written) /
               d_shape.share_of(node);
    }
    const graph::input first = d_shape.nodes[node].inputs.front();
    const traffic::edge& counts = seen.edges[first.edge];
    return double(counts.written - counts.queued[first.reader]) / d_shape.share_of(node);
}

//! Items that only fill rings further on do not count, or windows would feed their own growth.
double pacer::flow_done(const traffic& seen)
{
    std::fill(d_behind.begin(), d_behind.end(), 0);
    double done = 0;
    for (auto index = d_shape.order.rbegin(); index != d_shape.order.rend(); ++index) {
        double beyond = 0;
        for (const size_t output : d_shape.nodes[*index].outputs) {
            const graph::edge& each = d_shape.edges[output];
            beyond = std::max(beyond, d_behind[output]);
            if (each.paced) {
                done = std::max(done,
                                double(seen.edges[output].written) / each.share - d_behind[output]);
            }
        }
        for (const auto [edge, reader] : d_shape.nodes[*index].inputs) {
            const double own = double(seen.edges[edge].queued[reader]) / d_shape.edges[edge].share;
            d_behind[edge] = std::max(d_behind[edge], own + beyond);
        }
    }
    return done;
}

void pacer::watch_meters(const traffic& seen)
{
    const double interval = in_seconds(seen.now - *d_last_look);
    bool any = false;
    for (meter& each : d_meters) {
        any |= each.holding;
        each.holding_time += each.holding ? interval : 0;
        each.holding = holds_back(seen, each.node);
    }
    d_held += any ? interval : 0;
}

double pacer::meter::pace() const
{
    if (rates.empty()) {
        return unlimited;
    }
    std::array<double, rates_kept> sorted{};
    std::partial_sort_copy(rates.begin(), rates.end(), sorted.begin(), sorted.end());
    return sorted[(rates.size() - 1) / 2];
}

void pacer::close_period(const traffic& seen)
{
    const double elapsed = in_seconds(seen.now - d_period.time);
    for (meter& each : d_meters) {
        const double taken = taken_by(seen, each.node);
        const double rate = (taken - each.taken) / elapsed;
        const bool known = d_shape.nodes[each.node].kind == graph::role::hardware;
        if (each.holding_time > mostly * elapsed || rate > each.pace() ||
            (known && each.rates.empty())) {
            each.rates.push_front(rate);
            each.rates.resize(std::min(each.rates.size(), rates_kept));
        }
        each.taken = taken;
        each.holding_time = 0;
    }
    for (size_t edge = 0; edge < d_tallies.size(); ++edge) {
        const uint64_t taken = taken_from(seen.edges[edge]);
        d_tallies[edge] = { taken, (double(taken) - double(d_tallies[edge].at_start)) / elapsed };
    }
    d_last_rate = (d_done - d_period.done) / elapsed;
    if (d_held - d_period.held > mostly * elapsed &&
        in_seconds(seen.busy - d_period.busy) < mostly * elapsed) {
        d_grown /= 2; // There is time to spare.
        d_rate_when_grown = 0;
    }
    d_period = mark_of(seen);
}

//! The fastest that other people's blocks will go. A fast spell elsewhere does not change it.
double pacer::outside_pace(const traffic& seen, bool bursts_count) const
{
    const double elapsed = std::max(in_seconds(seen.now - d_period.time), metering_period);
    double pace = unlimited;
    for (const meter& each : d_meters) {
        const double so_far = (taken_by(seen, each.node) - each.taken) / elapsed;
        const graph::role kind = d_shape.nodes[each.node].kind;
        if (kind == graph::role::throttle) {
            pace = std::min(pace, seen.throttle_rates[each.node] / d_shape.share_of(each.node));
        } else if (kind == graph::role::hardware && each.rates.empty()) {
            pace = std::min(pace, so_far);
        } else {
            pace = std::min(pace, std::max(each.pace(), bursts_count ? so_far : 0));
        }
    }
    return pace;
}

/*!
 * The flow that each edge may hold at this pace. A path has one edge at most of each level, and
 * together they hold `added_delay` more than stock's rings would, or less.
 */
double pacer::window_for(double pace) const
{
    const double allowance = pace * added_delay;
    double total = allowance;
    double window = allowance;
    for (size_t levels = 1; levels <= d_stock_by_level.size(); ++levels) {
        total += d_stock_by_level[levels - 1];
        window = std::min(window, total / double(levels));
    }
    return window;
}

/*!
 * Where a launch takes longer than an edge's part of the delay, the pace alone would keep windows
 * small for ever. So they double while our launches are what holds the flowgraph back.
 */
void pacer::grow_if_launches_are_too_small(const traffic& seen)
{
    double tightest = unlimited;
    for (size_t index = 0; index < d_windows.size(); ++index) {
        if (d_windows[index] < d_most[index]) {
            const auto free_part = double(d_windows[index] - d_lags[index]);
            tightest = std::min(tightest, free_part / d_shape.edges[index].share);
        }
    }
    const double elapsed = in_seconds(seen.now - d_turn.time);
    if (d_done - d_turn.done < tightest || elapsed < metering_period / 2) {
        return;
    }
    const double rate = (d_done - d_turn.done) / elapsed;
    // A radio that we keep up with has its edge less than half full for half the time or more.
    const bool flat_out = in_seconds(seen.busy - d_turn.busy) > mostly * elapsed &&
                          d_held - d_turn.held < 0.55 * elapsed;
    const bool fast_spell = rate > 1.25 * outside_pace(seen, true);
    const bool keeping_up = std::any_of(d_meters.begin(), d_meters.end(), [&](const meter& each) {
        return d_shape.nodes[each.node].kind == graph::role::throttle &&
               rate * d_shape.share_of(each.node) > 0.97 * seen.throttle_rates[each.node];
    });
    const bool pace_will_do = window_for(rate) >= 2 * tightest;
    // A device that is simply too slow would gain only delay.
    const bool last_one_helped = rate > 1.15 * d_rate_when_grown;
    if (flat_out && !fast_spell && !keeping_up && !pace_will_do && last_one_helped) {
        d_grown = 2 * tightest;
        d_rate_when_grown = std::min(rate, d_last_turn_rate);
    }
    d_last_turn_rate = rate;
    d_turn = mark_of(seen);
}

//! One branch of a loop may have to hold much before the other delivers anything.
void pacer::watch_loops(const traffic& seen)
{
    uint64_t count = 0;
    d_jammed = false;
    for (size_t index = 0; index < d_windows.size(); ++index) {
        if (d_shape.edges[index].on_loop) {
            for (const size_t queued : seen.edges[index].queued) {
                count += 2 * seen.edges[index].written - queued;
            }
            d_jammed |= backed_up(seen, index);
        }
    }
    if (!d_jammed || count != d_loop_count || seen.busy != d_loop_moved.busy) {
        d_loop_count = count;
        d_loop_moved = mark_of(seen);
    } else if (in_seconds(seen.now - d_loop_moved.time) > deadlock_time) {
        d_loop_moved = mark_of(seen);
        const std::vector<bool> stuck = stuck_nodes(seen);
        for (size_t index = 0; index < d_shape.nodes.size(); ++index) {
            for (const graph::input at : d_shape.nodes[index].inputs) {
                if (stuck[index] && d_shape.edges[at.edge].on_loop && backed_up(seen, at)) {
                    d_lags[at.edge] =
                        std::min(d_lags[at.edge] + d_windows[at.edge], d_most[at.edge]);
                }
            }
        }
    }
}

//! Those that wait, through others, for themselves, and not for a paused source or a slow sink.
std::vector<bool> pacer::stuck_nodes(const traffic& seen) const
{
    std::vector<std::vector<size_t>> waits_for(d_shape.nodes.size());
    for (size_t index = 0; index < waits_for.size(); ++index) {
        for (const graph::input at : d_shape.nodes[index].inputs) {
            if (backed_up(seen, at)) {
                waits_for[d_shape.edges[at.edge].writer].push_back(index);
            }
        }
    }
    for (size_t index = 0; index < waits_for.size(); ++index) {
        const bool has_room = waits_for[index].empty();
        for (const graph::input at : d_shape.nodes[index].inputs) {
            if (has_room && !backed_up(seen, at)) {
                waits_for[index].push_back(d_shape.edges[at.edge].writer);
            }
        }
        if (seen.working[index]) {
            waits_for[index].clear();
        }
    }

    std::vector<bool> stuck(waits_for.size(), true);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t index = 0; index < stuck.size(); ++index) {
            if (stuck[index] && std::none_of(waits_for[index].begin(), waits_for[index].end(),
                                             [&](size_t other) { return bool(stuck[other]); })) {
                stuck[index] = false;
                changed = true;
            }
        }
    }
    return stuck;
}

} // namespace gr::cldsp

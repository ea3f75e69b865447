// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/pieces.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace gr::cldsp::detection {

namespace {

//! A tone's power is spread over so many bins of Hann's window.
constexpr double noise_bandwidth = 1.5;

//! Below this level a signal's marks have holes, and so many rows of those are bridged.
constexpr double weak_level = 4;
constexpr double longest_hole = 48;

//! Both ends of a pause are known only to a part of a row.
constexpr double time_margin = 1.5;

constexpr size_t numbers_in_totals = sizeof(piece::totals) / sizeof(double);

double reach_of(double gap) { return std::max(gap + time_margin, longest_hole); }

//! The share of what either covers that both cover, if each is widened by `margin` on both sides.
double overlap(const band& one, const band& other, double margin)
{
    const double both = std::min(one.high, other.high) - std::max(one.low, other.low);
    const double either = std::max(one.high, other.high) - std::min(one.low, other.low);
    return (both + 2 * margin) / (either + 2 * margin);
}

//! Above 0 if the piece with that `head` could go on from that `tail`.
double likeness(const piece::tip& tail, const piece::tip& head, double gap)
{
    const double pause = head.time - tail.time;
    const bool weak = std::max(tail.level, head.level) < weak_level;
    if (pause < -time_margin || (!weak && (tail.tile == head.tile || pause > gap + time_margin))) {
        return 0;
    }
    const double score =
        std::max(overlap(tail.near, head.near, 1) - 0.05, overlap(tail.whole, head.whole, 1) - 0.2);
    return score / (1 + std::abs(pause) / 8);
}

find summary_of(const piece& whole)
{
    const band own = whole.occupied(0.01);
    double centre = whole.occupied(0.1).middle(); // Side lobes sway this less.
    if (own.width() < 8) {                        // For a tone, the centre of power is exact.
        double moment = 0;
        for (size_t i = 0; i < whole.spectrum.size(); ++i) {
            moment += whole.spectrum[i] * (double(i) + 0.5);
        }
        centre = whole.facts.first_bin + moment / whole.energy();
    }
    return { whole.facts.head.time,
             whole.duration(),
             centre,
             own.width(),
             whole.energy() / noise_bandwidth / whole.duration(),
             whole.facts.excess / whole.duration() / own.width() };
}

} // namespace

double piece::energy() const { return std::accumulate(spectrum.begin(), spectrum.end(), 0.0); }

band piece::occupied(double left_out) const
{
    const double wanted = energy() * left_out / 2;
    const auto depth_from = [&](auto bin) {
        double sum = 0;
        size_t passed = 0;
        for (; passed + 1 < spectrum.size() && sum + *bin <= wanted; ++passed) {
            sum += *bin++;
        }
        return double(passed) + (*bin > 0 ? (wanted - sum) / *bin : 0);
    };
    return { facts.first_bin + depth_from(spectrum.begin()),
             facts.first_bin + double(spectrum.size()) - depth_from(spectrum.rbegin()) };
}

void piece::add(const piece& other)
{
    const double first = std::min(facts.first_bin, other.facts.first_bin);
    spectrum.insert(spectrum.begin(), size_t(facts.first_bin - first), 0);
    facts.first_bin = first;
    const auto offset = size_t(other.facts.first_bin - first);
    spectrum.resize(std::max(spectrum.size(), offset + other.spectrum.size()));
    for (size_t i = 0; i < other.spectrum.size(); ++i) {
        spectrum[offset + i] += other.spectrum[i];
    }
    facts.excess += other.facts.excess;
    facts.seeds += other.facts.seeds;
}

void join(std::vector<piece>& pieces, double gap)
{
    std::sort(pieces.begin(), pieces.end(), [](const piece& one, const piece& other) {
        return std::pair(one.facts.head.time, one.facts.head.whole.low) <
               std::pair(other.facts.head.time, other.facts.head.whole.low);
    });
    std::vector<std::tuple<double, size_t, size_t>> pairs;
    for (size_t early = 0; early < pieces.size(); ++early) {
        const piece::tip& tail = pieces[early].facts.tail;
        auto late = std::partition_point(
            pieces.begin() + ptrdiff_t(early) + 1, pieces.end(),
            [&](const piece& each) { return each.facts.head.time < tail.time - time_margin; });
        for (; late != pieces.end() && late->facts.head.time <= tail.time + reach_of(gap); ++late) {
            if (const double score = likeness(tail, late->facts.head, gap);
                score > 0 && late->facts.tail.time > tail.time) {
                pairs.emplace_back(-score, early, late - pieces.begin());
            }
        }
    }

    // The best matches go first, and a piece has one neighbour at most on each side.
    std::sort(pairs.begin(), pairs.end());
    std::vector<size_t> next(pieces.size());
    std::vector<bool> follows(pieces.size());
    for (const auto& [score, early, late] : pairs) {
        if (next[early] == 0 && !follows[late]) {
            next[early] = late;
            follows[late] = true;
        }
    }
    std::vector<piece> joined;
    for (size_t first = 0; first < pieces.size(); ++first) {
        if (!follows[first]) {
            piece& whole = joined.emplace_back(std::move(pieces[first]));
            for (size_t part = next[first]; part != 0; part = next[part]) {
                whole.add(pieces[part]);
                whole.facts.tail = pieces[part].facts.tail;
            }
        }
    }
    pieces = std::move(joined);
}

std::vector<find> take_whole(std::vector<piece>& pieces, double gap, double first, double end)
{
    const double reach = reach_of(gap) + time_margin;
    const auto whole = std::stable_partition(pieces.begin(), pieces.end(), [&](const piece& each) {
        return each.facts.head.time <= first + reach || each.facts.tail.time >= end - reach;
    });
    std::vector<find> found;
    for (auto each = whole; each != pieces.end(); ++each) {
        if (each->facts.seeds > 0) {
            found.push_back(summary_of(*each));
        }
    }
    pieces.erase(whole, pieces.end());
    return found;
}

std::vector<double> packed(const std::vector<piece>& pieces)
{
    std::vector<double> numbers;
    for (const piece& each : pieces) {
        numbers.push_back(double(each.spectrum.size()));
        numbers.resize(numbers.size() + numbers_in_totals);
        std::memcpy(&numbers[numbers.size() - numbers_in_totals], &each.facts, sizeof(each.facts));
        numbers.insert(numbers.end(), each.spectrum.begin(), each.spectrum.end());
    }
    return numbers;
}

std::vector<piece> unpacked(const std::vector<double>& numbers)
{
    std::vector<piece> pieces;
    for (size_t at = 0; at < numbers.size();) {
        const double bins = numbers[at++];
        if (!(bins >= 1 && double(at + numbers_in_totals) + bins <= double(numbers.size()))) {
            throw std::invalid_argument("a list of pieces of signals is damaged");
        }
        piece& next = pieces.emplace_back();
        std::memcpy(&next.facts, &numbers[at], sizeof(next.facts));
        at += numbers_in_totals;
        next.spectrum.assign(&numbers[at], &numbers[at] + size_t(bins));
        at += size_t(bins);
    }
    return pieces;
}

} // namespace gr::cldsp::detection

// SPDX-License-Identifier: GPL-3.0-or-later
// Cells that touch are one signal, with two exceptions, which are tried in this order.
//
//     time    .....##.....      A short, wide signal that        .####..#####.     Neighbours, with
//      |      ############      crosses a long one is lifted     .###########.     a valley in
//      their v      .....##.....      off it.                          .####..#####.     spectrum,
//      are cut.
//
// Neither applies where power only moves from one part to the other, as in FSK and FM.
#include "detection/separation.h"

#include <cmath>
#include <numeric>

namespace gr::cldsp::detection {

namespace {

constexpr int most_depth = 8;

//! The depth of a valley, beyond what the signal's own randomness could make
constexpr double least_valley = 2;

// A carrier is marked in at least so many rows, and in that share of the longest column's.
constexpr int least_carrier_rows = 12;
constexpr double carrier_share = 0.6;

//! The bins on each side of a carrier that are only marked now and then
constexpr int fringe = 2;

//! The sums over the columns of some runs.
struct columns {
    columns(marked_cells& cells, const cell_runs& runs)
        : first_row(runs.front().row), rows(runs.back().row + 1 - first_row)
    {
        int end = 0;
        for (const cell_run& each : runs) {
            first = std::min(first, each.first);
            end = std::max(end, each.end);
        }
        width = end - first;
        counts.resize(width + 1);
        sums.resize(width);
        squares.resize(width);
        for (const cell_run& each : runs) {
            ++counts[each.first - first];
            --counts[each.end - first];
            cells.for_each(each, [&](int bin, double level) {
                sums[bin - first] += level;
                squares[bin - first] += level * level;
            });
        }
        std::partial_sum(counts.begin(), counts.end(), counts.begin());
        counts.pop_back();
    }

    int first_row;
    int rows;
    int first = INT32_MAX;
    int width;
    std::vector<int> counts;
    std::vector<double> sums;
    std::vector<double> squares;
};

using bin_range = std::pair<int, int>;

//! The parts of a run outside the ranges, which are in order.
void add_outside(cell_run run, const std::vector<bin_range>& ranges, cell_runs& to)
{
    for (const auto& [first, end] : ranges) {
        if (first < run.end && end > run.first) {
            if (first > run.first) {
                to.push_back({ run.row, run.first, first, run.has_seed });
            }
            run.first = end;
        }
    }
    if (run.first < run.end) {
        to.push_back(run);
    }
}

bool has_seed(const cell_runs& runs)
{
    return std::any_of(runs.begin(), runs.end(), std::mem_fn(&cell_run::has_seed));
}

bool comes_before(const cell_run& one, const cell_run& other)
{
    return std::pair(one.row, one.first) < std::pair(other.row, other.first);
}

//! By how much chance could make a column like this one higher than another of the same signal.
double chance_ratio(const columns& all, int column)
{
    // Wilson and Hilferty's quantiles of a gamma distribution
    const double shape = 2.4 * all.sums[column] * all.sums[column] / all.squares[column];
    const auto root = [&](double z) { return 1 - 1 / (9 * shape) + z / (3 * std::sqrt(shape)); };
    return std::pow(root(2.5) / std::max(root(-3.5), 0.1), 3);
}

//! Adds the columns from `first` to `end` that lie in a valley, in order.
void find_valleys(const columns& all, int first, int end, std::vector<int>& valleys)
{
    if (end - first < 3) {
        return;
    }
    const std::vector<double>& sums = all.sums;
    std::vector<int> right_peaks(end - first, end - 1);
    for (int i = end - 2; i >= first; --i) {
        const int later = right_peaks[i + 1 - first];
        right_peaks[i - first] = sums[i] > sums[later] ? i : later;
    }
    int deepest = 0;
    double depth = least_valley;
    for (int i = first + 1, left = first; i + 1 < end; ++i) {
        left = sums[i] > sums[left] ? i : left;
        const int right = right_peaks[i - first];
        const double ratio = std::min(sums[left], sums[right]) / std::max(sums[i], 1.0);
        if (ratio > depth) {
            const double sure = ratio / std::max(chance_ratio(all, left), chance_ratio(all, right));
            deepest = sure > depth ? i : deepest;
            depth = std::max(depth, sure);
        }
    }
    if (deepest > 0) {
        find_valleys(all, first, deepest, valleys);
        valleys.push_back(deepest);
        find_valleys(all, deepest + 1, end, valleys);
    }
}

class separator
{
public:
    separator(marked_cells& cells, int gap, const std::function<void(const cell_runs&)>& take)
        : d_cells(cells), d_gap(gap), d_take(take)
    {
    }

    void resolve(const cell_runs& runs, int depth)
    {
        for (const cell_runs& each : connected(runs, d_gap)) {
            if (depth < most_depth && has_seed(each)) {
                const columns all(d_cells, each);
                if (lift_off(each, all, depth) || cut(each, all, depth)) {
                    continue;
                }
            }
            d_take(each);
        }
    }

private:
    static std::vector<bin_range> carriers_of(const columns& all)
    {
        const int longest = *std::max_element(all.counts.begin(), all.counts.end());
        std::vector<bin_range> found;
        for (int i = 0; i < all.width && longest >= least_carrier_rows; ++i) {
            if (all.counts[i] >= carrier_share * longest) {
                if (found.empty() || found.back().second < all.first + i - fringe) {
                    found.emplace_back(all.first + i - fringe, 0);
                }
                found.back().second = all.first + i + fringe + 1;
            }
        }
        return found;
    }

    //! Whether runs that stick out from carriers are another signal, and not their modulation.
    bool is_stranger(const cell_runs& runs, const columns& all,
                     const std::vector<bin_range>& carriers)
    {
        const int longest = *std::max_element(all.counts.begin(), all.counts.end());
        if (!has_seed(runs) || runs.back().row + 1 - runs.front().row > carrier_share * longest) {
            return false;
        }
        double inside = 0;
        double outside = 0;
        double usual = 0;
        int inner_cells = 0;
        int outer_cells = 0;
        for (const cell_run& each : runs) {
            const int reach = each.end - each.first;
            for (const auto& [first, end] : carriers) {
                if (first >= each.end + reach || end <= each.first - reach) {
                    continue;
                }
                for (int bin = std::max(first, all.first);
                     bin < std::min(end, all.first + all.width); ++bin) {
                    inside += d_cells.level(each.row, bin);
                    usual += all.sums[bin - all.first] / longest;
                    ++inner_cells;
                }
            }
            cell_runs parts;
            add_outside(each, carriers, parts);
            for (const cell_run& part : parts) {
                d_cells.for_each(part, [&](int /*bin*/, float level) { outside += level; });
                outer_cells += part.end - part.first;
            }
        }
        return 2 * outer_cells > inner_cells && usual - inside < std::max(outside, 0.3 * usual) / 2;
    }

    float flank_level(int row, int first, int end) const
    {
        float sum = 0;
        for (int bin = first; bin < end; ++bin) {
            sum += d_cells.level(row, bin);
        }
        return sum / float(end - first);
    }

    //! Gives a stranger's run the level of its flanks where it crosses a carrier, and leaves the
    //! rest of the level to the carrier. `shares` gets each such cell, and the stranger's level.
    void share_out(const cell_run& run, const std::vector<bin_range>& carriers, cell_runs& kept,
                   cell_runs& lifted, std::vector<std::pair<float*, float>>& shares)
    {
        constexpr int flank = 4;
        std::vector<bin_range> touched;
        for (const auto& [first, end] : carriers) {
            const cell_run inner{ run.row, std::max(first, run.first), std::min(end, run.end),
                                  run.has_seed };
            if (inner.first >= inner.end) {
                continue;
            }
            if (run.first > first - fringe || run.end < end + fringe) {
                kept.push_back(inner);
                touched.emplace_back(first, end);
                continue;
            }
            const float share = std::min(flank_level(run.row, first - flank, first),
                                         flank_level(run.row, end, end + flank));
            kept.push_back({ run.row, first + fringe, end - fringe, run.has_seed });
            d_cells.for_each(kept.back(), [&](int /*bin*/, float& level) {
                shares.emplace_back(&level, share);
                level -= share - 1;
            });
        }
        add_outside(run, touched, lifted);
    }

    //! A short neighbour shows a valley only in the spectrum of its own rows.
    void part_at_valleys(const cell_runs& runs, const std::vector<bin_range>& carriers,
                         cell_runs& kept, std::vector<cell_runs>& strangers)
    {
        const columns all(d_cells, runs);
        const std::vector<int> valleys = valleys_of(runs, all);
        std::vector<cell_runs> parts = between(runs, valleys);
        for (size_t part = 0; part < parts.size(); ++part) {
            const double* const sums = all.sums.data();
            const auto peak =
                all.first -
                (sums - std::max_element(sums + (part > 0 ? valleys[part - 1] - all.first : 0),
                                         sums + (part < valleys.size() ? valleys[part] - all.first
                                                                       : all.width)));
            const auto has_peak = [&](const bin_range& carrier) {
                return peak >= carrier.first && peak < carrier.second;
            };
            if (valleys.empty() || std::any_of(carriers.begin(), carriers.end(), has_peak)) {
                kept.insert(kept.end(), parts[part].begin(), parts[part].end());
            } else {
                strangers.push_back(std::move(parts[part]));
            }
        }
    }

    bool lift_off(const cell_runs& runs, const columns& all, int depth)
    {
        const std::vector<bin_range> carriers = carriers_of(all);
        if (carriers.empty()) {
            return false;
        }
        cell_runs kept;
        cell_runs sticking_out;
        cell_runs parts;
        for (const cell_run& each : runs) {
            parts.clear();
            add_outside(each, carriers, parts);
            (parts.empty() ? kept : sticking_out).push_back(each);
        }
        std::vector<cell_runs> strangers;
        std::vector<std::pair<float*, float>> shares;
        for (const cell_runs& group : connected(sticking_out, d_gap)) {
            if (!is_stranger(group, all, carriers)) {
                part_at_valleys(group, carriers, kept, strangers);
                continue;
            }
            cell_runs& lifted = strangers.emplace_back();
            for (const cell_run& each : group) {
                share_out(each, carriers, kept, lifted, shares);
            }
        }
        if (strangers.empty()) {
            return false;
        }
        std::sort(kept.begin(), kept.end(), comes_before);
        resolve(kept, depth + 1);
        for (auto& [cell, share] : shares) {
            std::swap(*cell, share);
        }
        for (const cell_runs& each : strangers) {
            resolve(each, depth + 1);
        }
        for (const auto& [cell, carriers_share] : shares) {
            *cell += carriers_share - 1;
        }
        return true;
    }

    //! The runs between each two valleys.
    static std::vector<cell_runs> between(const cell_runs& runs, const std::vector<int>& valleys)
    {
        std::vector<cell_runs> parts(valleys.size() + 1);
        for (cell_run each : runs) {
            auto part = size_t(std::upper_bound(valleys.begin(), valleys.end(), each.first) -
                               valleys.begin());
            for (; part < valleys.size() && valleys[part] < each.end; ++part) {
                parts[part].push_back({ each.row, each.first, valleys[part], each.has_seed });
                each.first = valleys[part];
            }
            parts[part].push_back(each);
        }
        return parts;
    }

    //! The bins of those that lie between two signals.
    std::vector<int> valleys_of(const cell_runs& runs, const columns& all)
    {
        std::vector<int> valleys;
        find_valleys(all, 0, all.width, valleys);
        if (valleys.empty()) {
            return {};
        }
        for (int& each : valleys) {
            each += all.first;
        }
        const std::vector<cell_runs> parts = between(runs, valleys);
        std::vector<int> kept;
        std::vector<double> before;
        for (size_t part = 0; part < parts.size(); ++part) {
            std::vector<double> powers(all.rows);
            for (const cell_run& each : parts[part]) {
                double& sum = powers[each.row - all.first_row];
                d_cells.for_each(each, [&](int /*bin*/, float level) { sum += level; });
            }
            if (part > 0 && take_turns(before, powers, 3.2)) {
                std::transform(powers.begin(), powers.end(), before.begin(), powers.begin(),
                               std::plus());
            } else if (part > 0) {
                kept.push_back(valleys[part - 1]);
            }
            before = std::move(powers);
        }
        return kept;
    }

    bool cut(const cell_runs& runs, const columns& all, int depth)
    {
        const std::vector<int> valleys = valleys_of(runs, all);
        if (valleys.empty()) {
            return false;
        }
        for (const cell_runs& each : between(runs, valleys)) {
            resolve(each, depth + 1);
        }
        return true;
    }

    marked_cells& d_cells;
    const int d_gap;
    const std::function<void(const cell_runs&)>& d_take;
};

} // namespace

bool take_turns(const std::vector<double>& one, const std::vector<double>& other, double sigmas)
{
    const auto span_of = [](const std::vector<double>& powers) {
        const auto is_on = [](double each) { return each > 0; };
        return std::pair(std::find_if(powers.begin(), powers.end(), is_on) - powers.begin(),
                         powers.rend() - std::find_if(powers.rbegin(), powers.rend(), is_on));
    };
    const auto [own_first, own_end] = span_of(one);
    const auto [first, end] = span_of(other);
    const ptrdiff_t both = std::min(own_end, end) - std::max(own_first, first);
    if (2 * both < std::max(own_end, end) - std::min(own_first, first)) {
        return false;
    }
    std::array<double, 4> sums{};
    auto& [products, squared_products, own, others] = sums;
    for (ptrdiff_t row = std::min(own_first, first) + 2; row + 1 < std::max(own_end, end); ++row) {
        const double a = one[row] - one[row - 1];
        const double b = other[row] - other[row - 1];
        products += a * b;
        squared_products += a * b * a * b;
        own += a * a;
        others += b * b;
    }
    // Fisher's transform. Neighbouring differences are not independent.
    const double correlation = std::min(-products / std::sqrt(own * others), 0.999);
    return correlation > 0.25 && products < -1.6 * std::sqrt(squared_products) &&
           std::atanh(correlation) * std::sqrt(0.67 * double(both - 3)) > sigmas;
}

void separate(marked_cells& cells, int gap, const std::function<void(const cell_runs&)>& take)
{
    separator(cells, gap, take).resolve(cells.runs(), 0);
}

} // namespace gr::cldsp::detection

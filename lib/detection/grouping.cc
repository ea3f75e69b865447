// SPDX-License-Identifier: GPL-3.0-or-later
// One transmission may leave marks that do not touch: the tones of FSK, the side lobes of square
// pulses, and the clicks of its start and end.
#include "detection/grouping.h"

#include "detection/measuring.h"
#include "detection/separation.h"

#include <cmath>
#include <numeric>

namespace gr::cldsp::detection {

namespace {

//! The rows by which marks may miss the true start or end
constexpr int slack = 2;

//! The most bins between tones that pause
constexpr double widest_slow_shift = 64;

//! A signal's powers in so many `rows` from `first` on.
std::vector<double> powers_from(const marked_signal& each, int first, int rows)
{
    std::vector<double> powers(rows);
    for (int row = std::max(first, each.first_row); row < std::min(first + rows, each.end_row);
         ++row) {
        powers[row - first] = each.powers[row - each.first_row];
    }
    return powers;
}

bool could_be_tones(const marked_signal& one, const marked_signal& other)
{
    return std::min(one.power, other.power) > std::max(one.power, other.power) / 4 &&
           std::abs(one.whole().middle() - other.whole().middle()) <
               32 * std::max(one.whole().width(), other.whole().width());
}

//! Whether two signals are the tones of FSK that is too fast for either to pause.
bool alternate(const marked_signal& early, const marked_signal& late)
{
    constexpr int most_offset = 12;
    const int rows = std::min(std::max(early.end_row, late.end_row) - early.first_row, 256);
    return late.first_row - early.first_row <= most_offset &&
           std::abs(early.end_row - late.end_row) <= most_offset &&
           take_turns(powers_from(early, early.first_row, rows),
                      powers_from(late, early.first_row, rows), 4.2);
}

//! Whether one is on only while the other is off, with no pause between them.
bool hand_over(const marked_signal& early, const marked_signal& late)
{
    const int rows = std::min(std::min(early.end_row, late.end_row) - late.first_row, 64);
    double both = 0;
    for (int row = late.first_row; row < late.first_row + rows; ++row) {
        both += std::min(early.powers[row - early.first_row], late.powers[row - late.first_row]);
    }
    const double usual = std::max(early.power, late.power);
    return late.own.facts.head.time < early.own.facts.tail.time + 1 &&
           std::abs(early.centre - late.centre) < widest_slow_shift &&
           both < usual * (0.25 * rows + 0.5) && (late.rows() > 1 || rows < 1 || both < usual / 2);
}

bool are_on_two_frequencies(const std::vector<marked_signal>& all, const std::vector<size_t>& some)
{
    double low = INFINITY;
    double high = 0;
    for (const size_t each : some) {
        low = std::min(low, all[each].centre);
        high = std::max(high, all[each].centre);
    }
    return std::all_of(some.begin(), some.end(), [&](size_t index) {
        const marked_signal& each = all[index];
        return each.centre < low + 1.5 || each.centre > high - 1.5 ||
               (each.whole().low < low + 1 && each.whole().high > high - 1);
    });
}

//! `late` starts no earlier.
void add_tone(marked_signal& early, const marked_signal& late)
{
    piece::totals& own = early.own.facts;
    const band both{ std::min(early.whole().low, late.whole().low),
                     std::max(early.whole().high, late.whole().high) };
    early.own.add(late.own);
    own.head.time = std::min(own.head.time, late.own.facts.head.time);
    own.tail.time = std::max(own.tail.time, late.own.facts.tail.time);
    own.head.whole = own.tail.whole = own.head.near = own.tail.near = both;
    early.has_tones = true;
    early.centre = both.middle();
    early.end_row = std::max(early.end_row, late.end_row);
    early.power = std::max(early.power, early.own.energy() / early.own.duration());
}

//! Two signals may hand over by chance, but hardly three on two frequencies.
std::vector<marked_signal> with_tones_joined(std::vector<marked_signal> all)
{
    std::stable_sort(all.begin(), all.end(), [](const auto& one, const auto& other) {
        return one.first_row < other.first_row;
    });
    std::vector<size_t> set_of(all.size());
    std::iota(set_of.begin(), set_of.end(), 0);
    std::vector<std::vector<size_t>> sets;
    for (const size_t each : set_of) {
        sets.push_back({ each });
    }
    std::vector<bool> is_sure(all.size());
    for (size_t early = 0; early < all.size(); ++early) {
        for (size_t late = early + 1; late < all.size() && all[early].own.facts.seeds > 0 &&
                                      all[late].first_row <= all[early].end_row;
             ++late) {
            if (set_of[early] == set_of[late] || all[late].own.facts.seeds == 0 ||
                !could_be_tones(all[early], all[late])) {
                continue;
            }
            const bool sure = alternate(all[early], all[late]);
            if (sure || hand_over(all[early], all[late])) {
                const size_t into = std::min(set_of[early], set_of[late]);
                const size_t from = std::max(set_of[early], set_of[late]);
                is_sure[into] = is_sure[into] || is_sure[from] || sure;
                for (const size_t each : std::exchange(sets[from], {})) {
                    set_of[each] = into;
                    sets[into].push_back(each);
                }
            }
        }
    }
    std::vector<marked_signal> joined;
    for (const std::vector<size_t>& set : sets) {
        const bool is_one = !set.empty() && (is_sure[set.front()] || set.size() > 2) &&
                            are_on_two_frequencies(all, set);
        for (const size_t each : set) {
            if (is_one && each != set.front()) {
                add_tone(joined.back(), all[each]);
            } else {
                joined.push_back(std::move(all[each]));
            }
        }
    }
    return joined;
}

//! The power above the floor in some of the bins of a band, over the rows of a signal, in order.
std::vector<double> densities_in(const marked_cells& cells, const marked_signal& during, double one,
                                 double other)
{
    const auto first = int(std::floor(std::min(one, other)));
    const auto end = int(std::floor(std::max(one, other))) + 1;
    std::vector<double> densities;
    for (int place = first; place < end; place += (end - first) / 32 + 1) {
        const int bin = (place + 2 * cells.bins) % cells.bins;
        double sum = 0;
        double count = 0;
        for (int row = during.first_row; row < during.end_row; row += during.rows() / 32 + 1) {
            sum += cells.level(row, bin) - 1;
            ++count;
        }
        densities.push_back(sum / count * cells.floor[bin]);
    }
    std::sort(densities.begin(), densities.end());
    return densities;
}

//! Whether the spectrum falls from `centre` towards a signal's band `side`, and likewise opposite.
bool falls_towards(const marked_cells& cells, const marked_signal& weak, double centre,
                   const band& side, bool is_clear)
{
    // Far out, a range must span several lobes, whose peaks then count.
    const double distance = side.middle() - centre;
    const bool is_next = side.width() > 0.4 * std::abs(distance);
    const auto at = [&](double share) {
        const double reach = is_next ? share * side.width() / 2 : 0.15 * std::abs(distance);
        const std::vector<double> all = densities_in(cells, weak, centre + share * distance - reach,
                                                     centre + share * distance + reach);
        return all[all.size() * (is_next ? 2 : 3) / 4];
    };
    const double halfway = at(0.5);
    const double mirrored = at(-0.5);
    return halfway > 1.2 * weak.density * (is_clear ? 1 : 0.5) && at(0.75) > weak.density / 4 &&
           mirrored > halfway / 4 && (!is_clear || at(-1) > weak.density / 5);
}

//! From the middle of one to the other, which may be shorter across the band's edges.
double offset_of(const marked_cells& cells, const marked_signal& one, const marked_signal& other)
{
    return std::remainder(other.whole().middle() - one.centre, cells.bins);
}

/*!
 * Whether a signal is only what the keying of a stronger one spreads. That falls with the square of
 * the distance, and is the same on both sides. Neighbours on a raster of channels do neither.
 */
bool is_skirt_of(const marked_cells& cells, const marked_signal& weak, const marked_signal& strong,
                 bool has_lobes)
{
    const bool is_clear = weak.level >= 8; // Otherwise its marks may be fragments, and too long.
    const int margin = is_clear ? slack : marked_cells::side;
    if (weak.first_row < strong.first_row - margin || weak.end_row > strong.end_row + margin ||
        weak.own.energy() > strong.own.energy() / 8) {
        return false;
    }
    const band& main = strong.whole();
    const double offset = offset_of(cells, strong, weak);
    const double half = weak.whole().width() / 2;
    const double distance = std::max(std::abs(offset) - half, 1.0);
    const double beyond = std::max(distance - main.width() / 2, 1.0);
    const bool is_brief = weak.rows() <= 2 * slack;
    const bool is_click = is_brief && (weak.first_row <= strong.first_row + slack ||
                                       weak.end_row >= strong.end_row - slack);
    const bool is_swing = is_brief && weak.power < 2 * strong.power; // Of FM
    if ((is_click && weak.density < strong.power / (2 * beyond * beyond)) ||
        (is_swing && beyond <= main.width()) || (weak.level < 6 && beyond <= slack)) {
        return true;
    }
    const bool lasts_as_long = weak.own.duration() >= 0.9 * strong.own.duration() - 2 * slack;
    if (lasts_as_long && std::abs(offset) < main.width() * (strong.has_tones ? 1.5 : 0.5)) {
        return true;
    }
    // A side lobe is half as wide as the main one, but the channels of a raster are all alike.
    const double widths = weak.whole().width() / main.width();
    if (is_clear && !is_brief && main.width() > 6 && widths > 0.8 && widths < 1.25) {
        return false;
    }
    const double envelope = strong.power * (main.width() + 1) / (distance * distance);
    if (weak.density > envelope / 2 || (is_clear && !is_brief && !lasts_as_long)) {
        return false;
    }
    const double middle = strong.centre + offset;
    return (has_lobes && weak.density < envelope / 5) ||
           falls_towards(cells, weak, strong.centre, { middle - half, middle + half },
                         is_clear && !is_brief);
}

std::vector<piece> with_skirts_joined(const marked_cells& cells, std::vector<marked_signal> all)
{
    std::stable_sort(all.begin(), all.end(),
                     [](const auto& one, const auto& other) { return one.power > other.power; });

    // Where a recording has no noise, the rounding errors of its strongest signal would be found.
    const double least = all.empty() ? 0 : all.front().power * 1e-13;
    while (!all.empty() && all.back().power < least) {
        all.pop_back();
    }

    // For each block of rows, the signals in it that weaker ones may belong to
    constexpr int side = marked_cells::side;
    std::vector<std::vector<size_t>> present(cells.rows / side + 1);
    std::vector<size_t> owners(all.size());
    std::vector<int> lobes(all.size());
    for (size_t index = 0; index < all.size(); ++index) {
        const marked_signal& own = all[index];
        const auto& stronger = present[(own.first_row + own.end_row) / 2 / side];
        const auto owner = std::find_if(stronger.begin(), stronger.end(), [&](size_t other) {
            return is_skirt_of(cells, own, all[other], lobes[other] > 1);
        });
        owners[index] = owner != stronger.end() ? *owner : index;
        if (owners[index] != index) {
            lobes[*owner] += int(own.rows() > std::max(2 * slack, all[*owner].rows() / 2));
        } else if (own.own.facts.seeds > 0) {
            for (int block = std::max(own.first_row - slack, 0) / side;
                 block <= std::min(own.end_row + slack, cells.rows) / side; ++block) {
                present[block].push_back(index);
            }
        }
    }
    std::vector<piece> pieces;
    for (size_t index = all.size(); index-- > 0;) {
        marked_signal& owner = all[owners[index]];
        if (owners[index] == index) {
            pieces.push_back(std::move(owner.own));
        } else if (2 * std::abs(all[index].whole().middle() - owner.whole().middle()) <
                   cells.bins) {
            owner.own.add(all[index].own);
        }
    }
    return pieces;
}

} // namespace

std::vector<piece> find_signals(marked_cells& cells, double first_row, int gap)
{
    std::vector<marked_signal> all;
    separate(cells, gap, [&](const cell_runs& runs) {
        if (std::optional<marked_signal> made = measure(cells, runs, first_row)) {
            all.push_back(std::move(*made));
        }
    });
    std::vector<piece> pieces = with_skirts_joined(cells, with_tones_joined(std::move(all)));
    join(pieces, gap);
    return pieces;
}

} // namespace gr::cldsp::detection

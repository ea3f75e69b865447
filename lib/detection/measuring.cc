// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/measuring.h"

#include <cmath>
#include <numeric>

namespace gr::cldsp::detection {

namespace {

constexpr int tip_rows = 4;

//! Rows at a signal's ends with less than this share of its usual power are not yet part of it.
constexpr double least_share = 0.2;

//! The energy of the runs from `first` to `end`, all of which lie in the bins of `whole`.
template <class Runs>
band band_of(marked_cells& cells, Runs first, Runs end, const piece& whole)
{
    piece part{ whole.facts, std::vector<double>(whole.spectrum.size()) };
    for (; first != end; ++first) {
        cells.for_each(*first, [&](int bin, float level) {
            part.spectrum[bin - size_t(part.facts.first_bin)] += std::max(level - 1, 1e-3F);
        });
    }
    return part.occupied(0.1);
}

//! The power of a row that a signal fills. One that is short may fill only its strongest.
double usual_power(std::vector<double> powers)
{
    const double sum = std::accumulate(powers.begin(), powers.end(), 0.0);
    std::sort(powers.begin(), powers.end(), std::greater());
    double passed = 0;
    size_t row = 0;
    while (row + 1 < powers.size() && (passed += powers[row]) < sum / 2) {
        ++row;
    }
    return row < 2 ? powers.front() : powers[row];
}

//! How far into the rows a signal starts. Its first row counts by the share that it fills.
template <class Rows>
double onset(Rows first, Rows end, double usual)
{
    const auto near = first + std::min<ptrdiff_t>(end - first, marked_cells::side + tip_rows);
    usual = std::min(usual, *std::max_element(first, near));
    const auto row =
        std::find_if(first, near, [&](double each) { return each >= least_share * usual; });
    const double filled = (*row + (row != first ? std::max(*(row - 1), 0.0) : 0)) / usual;
    return row == near ? 0 : double(row - first) + 1 - std::min(filled, 1.1);
}

} // namespace

std::optional<marked_signal> measure(marked_cells& cells, const cell_runs& runs, double tile)
{
    int first = INT32_MAX;
    int end = 0;
    double count = 0;
    marked_signal made{ {}, runs.front().row, runs.back().row + 1 };
    piece::totals& facts = made.own.facts;
    for (const cell_run& each : runs) {
        first = std::min(first, each.first);
        end = std::max(end, each.end);
        count += each.end - each.first;
        facts.seeds += double(each.has_seed);
    }
    std::vector<double>& spectrum = made.own.spectrum;
    spectrum.resize(end - first);
    std::vector<double>& powers = made.powers;
    powers.resize(made.end_row - made.first_row);
    std::vector<int> counts(end - first);
    for (const cell_run& each : runs) {
        float sum = 0;
        cells.for_each(each, [&](int bin, float level) {
            spectrum[bin - first] += level - 1;
            ++counts[bin - first];
            sum += (level - 1) * cells.floor[bin];
        });
        powers[each.row - made.first_row] += sum;
    }
    const double peak = *std::max_element(spectrum.begin(), spectrum.end());
    for (int bin = first; bin < end; ++bin) {
        // A large box marks bins of noise beside a narrow signal, which would seem to widen it.
        if (spectrum[bin - first] < std::min(2 * std::sqrt(counts[bin - first]), peak / 5)) {
            spectrum[bin - first] = 0;
        }
        facts.excess += spectrum[bin - first];
        spectrum[bin - first] *= cells.floor[bin];
    }
    facts.first_bin = first;
    if (facts.excess <= 0 || made.own.energy() <= 0) {
        return {};
    }
    made.centre = made.own.occupied(0.5).middle();
    made.power = usual_power(powers);
    made.density = made.own.energy() / count;
    made.level = 1 + facts.excess / count;

    double start = made.first_row + onset(powers.cbegin(), powers.cend(), made.power);
    double stop = made.end_row - onset(powers.crbegin(), powers.crend(), made.power);
    if (!(stop - start >= 1)) {
        start = made.first_row +
                double(std::max_element(powers.begin(), powers.end()) - powers.begin());
        stop = start + 1;
    }
    const band whole = made.own.occupied(0.05);
    const auto head_end = std::find_if(runs.begin(), runs.end(), [&](const cell_run& each) {
        return each.row >= made.first_row + tip_rows;
    });
    const auto tail_end = std::find_if(runs.rbegin(), runs.rend(), [&](const cell_run& each) {
        return each.row < made.end_row - tip_rows;
    });
    facts.head = { tile + start, tile, band_of(cells, runs.begin(), head_end, made.own), whole,
                   made.level };
    facts.tail = { tile + stop, tile, band_of(cells, runs.rbegin(), tail_end, made.own), whole,
                   made.level };
    return made;
}

} // namespace gr::cldsp::detection

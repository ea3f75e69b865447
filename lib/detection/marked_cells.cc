// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/marked_cells.h"

#include <numeric>

namespace gr::cldsp::detection {

cell_runs marked_cells::runs() const
{
    cell_runs all;
    std::vector<std::pair<int, const record*>> blocks;
    for (int row = 0; row < rows; ++row) {
        if (row % side == 0) {
            blocks.clear();
            for (int bin = 0; bin < bins; bin += side) {
                if (const uint32_t number = at(row, bin); number > 0) {
                    blocks.emplace_back(bin, &records[number - 1]);
                }
            }
        }
        for (const auto& [base, block] : blocks) {
            const uint32_t word = block->words[row % side];
            for (uint32_t marks = word & UINT16_MAX; marks != 0;) {
                const int first = __builtin_ctz(marks);
                const int end = first + __builtin_ctz(~(marks >> first));
                const uint32_t own = (1U << end) - (1U << first);
                marks -= own;
                if (all.empty() || all.back().row != row || all.back().end != base + first) {
                    all.push_back({ row, base + first, 0, false });
                }
                all.back().end = base + end;
                all.back().has_seed |= (word >> side & own) != 0;
            }
        }
    }
    return all;
}

std::vector<cell_runs> connected(const cell_runs& runs, int gap)
{
    std::vector<size_t> parents(runs.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](size_t index) {
        while (parents[index] != index) {
            index = parents[index] = parents[parents[index]];
        }
        return index;
    };
    int lowest = INT32_MAX;
    int highest = 0;
    for (const cell_run& each : runs) {
        lowest = std::min(lowest, each.first);
        highest = std::max(highest, each.end);
    }

    // For each bin, and one more on either side, the latest run that has held it
    constexpr uint32_t none = UINT32_MAX;
    std::vector<uint32_t> latest(runs.empty() ? 0 : highest - lowest + 2, none);
    for (uint32_t index = 0; index < runs.size(); ++index) {
        const cell_run& own = runs[index];
        uint32_t* const first = &latest[own.first - lowest];
        uint32_t* const last = first + (own.end - own.first) + 1;
        uint32_t seen = none;
        for (const uint32_t* each = first; each <= last; ++each) {
            if (*each != seen && *each != none && runs[seen = *each].row >= own.row - gap - 1) {
                const size_t one = root_of(seen);
                const size_t other = root_of(index);
                parents[std::max(one, other)] = std::min(one, other);
            }
        }
        std::fill(first + 1, last, index);
    }

    std::vector<cell_runs> sets;
    std::vector<size_t> places(runs.size());
    for (size_t index = 0; index < runs.size(); ++index) {
        if (root_of(index) == index) {
            places[index] = sets.size();
            sets.emplace_back();
        }
        sets[places[root_of(index)]].push_back(runs[index]);
    }
    return sets;
}

} // namespace gr::cldsp::detection

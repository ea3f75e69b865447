// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace gr::cldsp::detection {

//! Marked cells side by side in a row.
struct cell_run {
    int row;
    int first;
    int end;
    bool has_seed;
};

//! Some runs, in the order of their rows and then of their bins.
using cell_runs = std::vector<cell_run>;

//! The blocks of a spectrogram that have marks, as kernels/detection/cells.cl leaves them.
struct marked_cells {
    static constexpr int side = 16;

    struct record {
        std::array<uint32_t, side> words;
        std::array<std::array<float, side>, side> levels; //!< With the noise floor as 1
    };

    cell_runs runs() const;

    //! The cells of other blocks count as noise.
    float level(int row, int bin) const
    {
        const uint32_t number = row < 0 || row >= rows || bin < 0 || bin >= bins ? 0 : at(row, bin);
        return number == 0 ? 1 : records[number - 1].levels[row % side][bin % side];
    }

    //! Calls `action` with the bin and the level of each cell, which it may change.
    template <class Action>
    void for_each(const cell_run& run, const Action& action)
    {
        for (int bin = run.first; bin < run.end;) {
            auto& levels = records[at(run.row, bin) - 1].levels[run.row % side];
            const int base = bin - bin % side;
            for (const int end = std::min(run.end, base + side); bin < end; ++bin) {
                action(bin, levels[bin - base]);
            }
        }
    }

    uint32_t at(int row, int bin) const
    {
        return table[1 + row / side * (bins / side) + bin / side];
    }

    int rows = 0;
    int bins = 0;
    std::vector<uint32_t> table;
    std::vector<record> records;
    std::vector<float> floor; //!< In each bin, with a full-scale tone as 1
};

//! The sets of runs that touch, or that would if up to `gap` rows between them were taken out.
std::vector<cell_runs> connected(const cell_runs& runs, int gap);

} // namespace gr::cldsp::detection

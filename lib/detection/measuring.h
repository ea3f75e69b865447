// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/marked_cells.h"
#include "detection/pieces.h"

#include <optional>

namespace gr::cldsp::detection {

//! A signal's piece, and where its marks lie in the tile.
struct marked_signal {
    const band& whole() const { return own.facts.head.whole; }
    int rows() const { return end_row - first_row; }

    piece own;
    int first_row;
    int end_row;
    double centre;              //!< Of the middle half of its energy
    double power;               //!< The sum over a usual row
    double density;             //!< The mean over its cells
    double level;               //!< Likewise, with the noise floor as 1
    std::vector<double> powers; //!< Of its rows
    bool has_tones = false;     //!< Whether it has been joined from those of FSK
};

//! Nothing if the runs hold no more than noise. Their tile starts at row `tile`.
std::optional<marked_signal> measure(marked_cells& cells, const cell_runs& runs, double tile);

} // namespace gr::cldsp::detection

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/marked_cells.h"

#include <functional>

namespace gr::cldsp::detection {

//! Whether one power rises as the other falls, again and again, so far beyond chance.
bool take_turns(const std::vector<double>& one, const std::vector<double>& other, double sigmas);

/*!
 * Sorts the marked cells into signals, and gives each to `take`. A signal may pause for `gap` rows.
 * Where two signals cross, the cells hold each one's share of the level while it is taken.
 */
void separate(marked_cells& cells, int gap, const std::function<void(const cell_runs&)>& take);

} // namespace gr::cldsp::detection

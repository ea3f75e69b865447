// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/marked_cells.h"
#include "detection/pieces.h"

namespace gr::cldsp::detection {

//! The signals in a tile that starts at `first_row`, each with all its tones, lobes and key clicks.
std::vector<piece> find_signals(marked_cells& cells, double first_row, int gap);

} // namespace gr::cldsp::detection

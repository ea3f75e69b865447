// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

namespace gr::cldsp::files {

bool starts_as_dada(std::string_view head);

//! Reads a PSRDADA file. Each polarisation of each frequency channel is a channel of ours.
void read_dada(input& bytes, dataset& found);

} // namespace gr::cldsp::files

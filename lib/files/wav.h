// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

#include <string_view>

namespace gr::cldsp::files {

constexpr size_t wav_magic_bytes = 12;

bool starts_as_wav(std::string_view head);

//! Adds what the header tells to what the name has. A pair of the file's channels is one of ours.
void read_wav_header(input& bytes, dataset& found);

} // namespace gr::cldsp::files

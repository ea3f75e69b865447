// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/recorder_names.h"

namespace gr::cldsp::files {

//! Reads the chunks of a WAV or RF64 file. A pair of the file's channels is one of ours.
void read_wav(input& bytes, const name_facts& name, dataset& found);

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/recorder_names.h"

namespace gr::cldsp::files {

//! Describes the FLAC file `found.file`. A pair of the file's channels is one of ours.
void read_flac(const name_facts& name, dataset& found);

} // namespace gr::cldsp::files

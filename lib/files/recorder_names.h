// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

namespace gr::cldsp::files {

//! What a file's name alone tells, by the conventions in docs/recordings.md.
dataset dataset_by_name(const std::filesystem::path& path);

//! A file's last suffix, with its dot, in lower case.
std::string suffix_of(const std::filesystem::path& path);

} // namespace gr::cldsp::files

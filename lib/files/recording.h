// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

namespace gr::cldsp::files {

//! The datasets of a recording of any kind. Their channels, in this order, are the recording's.
std::vector<dataset> find_datasets(const std::filesystem::path& path, const std::string& format);

//! Which dataset has a channel of the recording, and as which of its own.
std::pair<size_t, size_t> find_channel(const std::vector<dataset>& all, int channel);

size_t count_channels(const std::vector<dataset>& all);

} // namespace gr::cldsp::files

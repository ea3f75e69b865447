// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

namespace gr::cldsp::files {

/*!
 * The datasets, if `path` is a SigMF recording's metadata, data or stem, a collection or an
 * archive. An `asked` format takes the place of the datatype, and makes a data file a raw one.
 */
std::vector<dataset> find_sigmf(const std::filesystem::path& path,
                                const std::optional<ops::packing>& asked);

} // namespace gr::cldsp::files

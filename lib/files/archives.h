// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/input.h"

#include <vector>

namespace gr::cldsp::files {

//! A file in a tar or zip archive, which may be compressed.
struct member {
    std::filesystem::path name;
    size_t index;
    uint64_t size;
    std::optional<uint64_t> offset; //!< In the archive, if it lies there as it is
    std::string text;               //!< Its contents, if they were asked for
};

struct archive_contents {
    std::vector<member> members;
    bool cut_short = false;
};

/*!
 * Lists an archive and verifies its checksums, and keeps the text of the members that are `wanted`.
 * It is refused if it is damaged, or if that text and the list take more than `most_bytes`.
 */
archive_contents list_archive(const std::filesystem::path& path,
                              bool (*wanted)(const std::filesystem::path&), size_t most_bytes);

std::unique_ptr<input> open_member(const std::filesystem::path& path, const member& which);

} // namespace gr::cldsp::files

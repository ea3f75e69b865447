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
    std::string damage; //!< Why the list ends early, if it does
};

//! Reads those members that are `wanted` and no larger than `most_bytes`.
archive_contents list_archive(const std::filesystem::path& path,
                              bool (*wanted)(const std::filesystem::path&), size_t most_bytes);

std::unique_ptr<input> open_member(const std::filesystem::path& path, const member& which);

} // namespace gr::cldsp::files

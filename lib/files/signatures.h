// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gr::cldsp::files {

enum class container {
    raw,
    wav,
    flac,
    dada,
    meta_sink,
    compressed,
    foreign, //!< Known, but not read
};

struct file_type {
    container kind;
    std::string name; //!< As in "it is a WAV file", or the compressor's
};

//! No more of a file's start is needed to tell its type.
constexpr size_t signature_bytes = 64 << 10;

//! The type of a file that starts with `head`. Its `path` counts only for a type with no signature.
file_type type_of(std::string_view head, const std::filesystem::path& path = {});

} // namespace gr::cldsp::files

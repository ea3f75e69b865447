// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

namespace gr::cldsp::files {

namespace {

class archive_reader
{
public:
    explicit archive_reader(const std::filesystem::path& path) : d_path(path)
    {
        archive_read_support_filter_gzip(get());
        archive_read_support_filter_bzip2(get());
        archive_read_support_filter_xz(get());
        archive_read_support_filter_zstd(get());
        archive_read_support_format_tar(get());
        archive_read_support_format_zip(get());
        if (archive_read_open_filename(get(), path.c_str(), size_t{ 256 } << 10) != ARCHIVE_OK) {
            refuse(path, "it is not a SigMF archive: " + trouble());
        }
    }

    //! Null at the end, or if there is trouble().
    archive_entry* next_entry()
    {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(get(), &entry);
        if (status >= ARCHIVE_WARN) { // Names that the locale cannot show are warned of.
            archive_clear_error(get());
        }
        return status == ARCHIVE_OK || status == ARCHIVE_WARN ? entry : nullptr;
    }

    std::optional<uint64_t> offset_of(archive_entry* entry) const
    {
        const bool as_it_is =
            archive_filter_code(get(), 0) == ARCHIVE_FILTER_NONE &&
            (archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
            archive_entry_sparse_count(entry) == 0;
        return as_it_is ? std::optional<uint64_t>(archive_filter_bytes(get(), 0)) : std::nullopt;
    }

    size_t read(char* to, size_t bytes)
    {
        const la_ssize_t got = archive_read_data(get(), to, bytes);
        if (got < 0) {
            refuse(d_path, "it is damaged: " + trouble());
        }
        return got;
    }

    std::string trouble() const
    {
        const char* const text = archive_error_string(get());
        return text != nullptr ? shown(text) : "";
    }

private:
    archive* get() const { return d_handle.get(); }

    std::filesystem::path d_path;
    std::unique_ptr<archive, int (*)(archive*)> d_handle{ archive_read_new(), archive_read_free };
};

class packed_member : public sequential_input
{
public:
    packed_member(std::filesystem::path path, const member& which)
        : d_path(std::move(path)), d_index(which.index), d_size(which.size)
    {
    }

    std::optional<uint64_t> size() const override { return d_size; }

private:
    std::optional<size_t> next(char* to, size_t bytes) override
    {
        if (!d_reader) {
            archive_reader fresh(d_path);
            for (size_t i = 0; i <= d_index; ++i) {
                if (fresh.next_entry() == nullptr) {
                    refuse(d_path, "it has changed since it was opened");
                }
            }
            d_reader = std::move(fresh);
        }
        const size_t got = d_reader->read(to, bytes);
        return got > 0 ? std::optional(got) : std::nullopt;
    }

    void rewind() override { d_reader.reset(); }

    const std::filesystem::path d_path;
    const size_t d_index;
    const uint64_t d_size;
    std::optional<archive_reader> d_reader;
};

//! How much of a member can be read before the archive breaks off.
uint64_t readable_bytes(const std::filesystem::path& path, const member& which)
{
    if (which.offset) {
        return std::min(which.size, std::filesystem::file_size(path) - *which.offset);
    }
    packed_member contents(path, which);
    std::string scrap(4096, '\0');
    uint64_t bytes = 0;
    try {
        while (const auto got = contents.read(scrap.data(), bytes, scrap.size())) {
            bytes += *got;
        }
    } catch (const std::invalid_argument&) {
        return bytes;
    }
    return bytes;
}

} // namespace

archive_contents list_archive(const std::filesystem::path& path,
                              bool (*wanted)(const std::filesystem::path&), size_t most_bytes)
{
    archive_reader reader(path);
    archive_contents found;
    for (size_t index = 0; archive_entry* const entry = reader.next_entry(); ++index) {
        const char* name = archive_entry_pathname(entry);
        name = name != nullptr ? name : archive_entry_pathname_utf8(entry);
        if (archive_entry_filetype(entry) != AE_IFREG || name == nullptr) {
            continue;
        }
        member& each = found.members.emplace_back(
            member{ name, index, uint64_t(archive_entry_size(entry)), reader.offset_of(entry) });
        if (wanted(each.name) && each.size <= most_bytes) {
            each.text.resize(each.size);
            each.text.resize(reader.read(each.text.data(), each.text.size()));
        }
    }
    found.damage = reader.trouble();
    if (!found.damage.empty() && !found.members.empty()) {
        found.members.back().size = readable_bytes(path, found.members.back());
    }
    return found;
}

std::unique_ptr<input> open_member(const std::filesystem::path& path, const member& which)
{
    return std::make_unique<packed_member>(path, which);
}

} // namespace gr::cldsp::files

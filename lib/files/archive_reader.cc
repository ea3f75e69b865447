// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/archive_reader.h"

#include "files/signatures.h"

#include <archive_entry.h>

#include <algorithm>

namespace gr::cldsp::files {

archive_reader::archive_reader(const std::filesystem::path& path)
    : d_path(path), d_file(open_file(path)), d_buffer(size_t{ 64 } << 10)
{
    if (!d_file->size()) {
        refuse(path, "an archive cannot be read from a pipe");
    }
    archive_read_support_filter_bzip2(get());
    archive_read_support_filter_xz(get());
    archive_read_support_filter_zstd(get());
    archive_read_support_format_tar(get());
    archive_read_support_format_zip(get());
    const file_type type = type_of(d_file->text(0, signature_bytes));
    if (type.kind == container::compressed) { // The checksum comes after the tar's end.
        archive_read_set_format_option(get(), "tar", "read_concatenated_archives", "1");
    }
    if (type.name == "gzip") {
        d_gzip.reset(gzopen(path.c_str(), "rbe"));
        if (!d_gzip) {
            refuse(path, "zlib cannot open it");
        }
        gzbuffer(d_gzip.get(), d_buffer.size() / 2);
    } else {
        archive_read_set_seek_callback(get(), [](archive*, void* self, la_int64_t to, int whence) {
            return static_cast<archive_reader*>(self)->seek(to, whence);
        });
        archive_read_set_skip_callback(get(), [](archive*, void* self, la_int64_t bytes) {
            archive_reader& reader = *static_cast<archive_reader*>(self);
            const auto from = la_int64_t(reader.d_position);
            return reader.seek(bytes, SEEK_CUR) - from;
        });
    }
    archive_read_set_read_callback(get(), [](archive*, void* self, const void** bytes) {
        archive_reader& reader = *static_cast<archive_reader*>(self);
        *bytes = reader.d_buffer.data();
        return reader.fill_buffer();
    });
    archive_read_set_callback_data(get(), this);
    if (archive_read_open1(get()) != ARCHIVE_OK) {
        refuse(path, "it is damaged, or not a SigMF archive: " + fault());
    }
}

la_ssize_t archive_reader::fill_buffer() noexcept
{
    la_ssize_t got = -1;
    try {
        if (d_gzip) {
            got = gzread(d_gzip.get(), d_buffer.data(), d_buffer.size());
            int status = Z_OK;
            const std::string text = gzerror(d_gzip.get(), &status);
            d_cut_short = d_cut_short || (got == 0 && status == Z_BUF_ERROR);
            if (got < 0) { // zlib puts the path before its reason.
                d_read_fault = "gzip: " + shown(text.substr(text.rfind(": ") + 2));
            }
        } else {
            got =
                la_ssize_t(d_file->read(d_buffer.data(), d_position, d_buffer.size()).value_or(0));
            d_position += got;
        }
    } catch (const std::exception& error) {
        d_read_fault = error.what();
    }
    d_at_file_end = got == 0;
    return got;
}

la_int64_t archive_reader::seek(la_int64_t offset, int whence) noexcept
{
    const auto size = la_int64_t(d_file->size().value_or(0));
    const la_int64_t base = whence == SEEK_SET   ? 0
                            : whence == SEEK_END ? size
                                                 : std::min(la_int64_t(d_position), size);
    d_position = base + std::clamp(offset, -base, size - base);
    d_at_file_end = false;
    return la_int64_t(d_position);
}

std::string archive_reader::fault() const
{
    const char* const text = archive_error_string(get());
    return d_read_fault.empty() && text != nullptr ? shown(text) : d_read_fault;
}

void archive_reader::on_fault()
{
    if (d_at_file_end && d_read_fault.empty()) {
        d_cut_short = true;
        return;
    }
    refuse(d_path, "it is damaged: " + fault());
}

archive_entry* archive_reader::next_entry()
{
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(get(), &entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) { // It warns of names in another locale.
        return entry;
    }
    if (status != ARCHIVE_EOF || !d_read_fault.empty()) {
        on_fault();
    }
    return nullptr;
}

std::optional<uint64_t> archive_reader::offset_of(archive_entry* entry) const
{
    const bool as_it_is =
        !d_gzip && archive_filter_code(get(), 0) == ARCHIVE_FILTER_NONE &&
        (archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        archive_entry_sparse_count(entry) == 0;
    return as_it_is ? std::optional<uint64_t>(archive_filter_bytes(get(), 0)) : std::nullopt;
}

size_t archive_reader::read(char* to, size_t bytes)
{
    const la_ssize_t got = archive_read_data(get(), to, bytes);
    if (got < 0) {
        on_fault();
    }
    return std::max<la_ssize_t>(got, 0);
}

uint64_t archive_reader::verify(archive_entry* entry)
{
    const uint64_t told = std::max<la_int64_t>(archive_entry_size(entry), 0);
    if (const auto offset = offset_of(entry)) { // A plain tar has no checksum of its contents.
        return std::min(told, d_file->size().value_or(0) - *offset);
    }
    for (uint64_t reached = 0;;) {
        const void* block = nullptr;
        size_t bytes = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(get(), &block, &bytes, &offset);
        if (status == ARCHIVE_EOF) { // A sparse file may end in a hole.
            return std::max(reached, told);
        }
        if (status != ARCHIVE_OK) {
            on_fault();
            return reached;
        }
        reached = uint64_t(offset) + bytes;
    }
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/input.h"

#include <archive.h>
#include <zlib.h>

#include <vector>

namespace gr::cldsp::files {

/*!
 * Goes through a tar or zip archive with libarchive. An archive that is cut short simply ends, and
 * any other fault throws std::invalid_argument.
 *
 * libarchive does not verify gzip's checksum, so zlib undoes that compression ahead of it.
 */
class archive_reader
{
public:
    explicit archive_reader(const std::filesystem::path& path);
    archive_reader(const archive_reader&) = delete;
    archive_reader& operator=(const archive_reader&) = delete;

    //! Null at the end, by when the checksum of a compressed tar has been verified.
    archive_entry* next_entry();

    //! Where the present entry's contents are in the file, if they lie there as they are.
    std::optional<uint64_t> offset_of(archive_entry* entry) const;

    //! Reads on in the present entry. Returns 0 at its end.
    size_t read(char* to, size_t bytes);

    //! Passes over the rest of the present entry and verifies it. Returns the entry's true size.
    uint64_t verify(archive_entry* entry);

    bool is_cut_short() const { return d_cut_short; }

private:
    archive* get() const { return d_handle.get(); }

    la_ssize_t fill_buffer() noexcept;
    la_int64_t seek(la_int64_t offset, int whence) noexcept;
    std::string fault() const;

    //! Returns only if the fault is that the file has ended.
    void on_fault();

    const std::filesystem::path d_path;
    const std::unique_ptr<input> d_file;
    uint64_t d_position = 0;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> d_gzip{ nullptr, gzclose };
    std::vector<char> d_buffer;
    std::string d_read_fault;
    bool d_at_file_end = false; //!< Whether the last read of the file gave nothing
    bool d_cut_short = false;
    std::unique_ptr<archive, int (*)(archive*)> d_handle{ archive_read_new(), archive_read_free };
};

} // namespace gr::cldsp::files

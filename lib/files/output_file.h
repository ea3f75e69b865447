// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>

namespace gr::cldsp::files {

//! A file written without a buffer. Failures throw std::system_error, which names the file.
class output_file
{
public:
    //! Creates the file, or empties it.
    explicit output_file(std::string path);
    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;
    ~output_file();

    const std::string& path() const { return d_path; }

    uint64_t size() const { return d_size; }

    void append(const void* data, size_t bytes);

    //! Takes back whatever was appended after the first `size` bytes.
    void cut_to(uint64_t size);

private:
    const std::string d_path;
    const int d_descriptor;
    uint64_t d_size = 0;
};

//! Gives a file new contents such that, whenever the process dies, it has the old or the new.
void replace_file(const std::string& path, const std::string& text);

} // namespace gr::cldsp::files

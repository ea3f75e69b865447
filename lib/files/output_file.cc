// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace gr::cldsp::files {

namespace {

[[noreturn]] void fail(const char* action, const std::string& path)
{
    const int code = errno;
    throw std::system_error(code, std::generic_category(),
                            std::string("cannot ") + action + " " + path);
}

} // namespace

output_file::output_file(std::string path)
    : d_path(std::move(path)),
      d_descriptor(
          ::open(d_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0664))
{
    if (d_descriptor < 0) {
        fail("create", d_path);
    }
}

output_file::~output_file() { ::close(d_descriptor); }

void output_file::append(const void* data, size_t bytes)
{
    const auto* next = static_cast<const char*>(data);
    while (bytes > 0) {
        const ssize_t written = ::write(d_descriptor, next, bytes);
        if (written >= 0) {
            next += written;
            bytes -= written;
            d_size += written;
        } else if (errno != EINTR) {
            fail("write", d_path);
        }
    }
}

void output_file::cut_to(uint64_t size)
{
    if (size < d_size) {
        if (::ftruncate(d_descriptor, static_cast<off_t>(size)) != 0) {
            fail("shorten", d_path);
        }
        d_size = size;
    }
}

void replace_file(const std::string& path, const std::string& text)
{
    const std::string draft = path + ".new";
    try {
        output_file(draft).append(text.data(), text.size());
        std::filesystem::rename(draft, path);
    } catch (const std::system_error&) {
        ::unlink(draft.c_str());
        throw;
    }
}

} // namespace gr::cldsp::files

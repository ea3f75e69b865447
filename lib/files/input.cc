// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/input.h"

#include "opencl/text.h"
#include "opencl/thread_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace gr::cldsp::files {

namespace {

constexpr int pipe_wait_ms = 50;
constexpr int pipe_bytes = 1 << 20; //!< The most that Linux grants anybody

//! One thread copies 3.6 GB/s out of the page cache, and eight 18.
opencl::thread_pool& reading_pool()
{
    // A second core is better left to the next block, unless the reads are as long as a GPU's.
    static const size_t slice = std::thread::hardware_concurrency() > 2 ? 256 << 10 : 1 << 20;
    // Never destroyed, since a flowgraph may still be running when the process exits.
    static auto& readers = *new opencl::thread_pool(opencl::thread_pool::helpers_within(11), slice);
    return readers;
}

class open_descriptor
{
public:
    open_descriptor(int number, const std::filesystem::path& path)
        : d_number(number), d_name(shown(path))
    {
    }
    open_descriptor(const open_descriptor&) = delete;
    open_descriptor& operator=(const open_descriptor&) = delete;
    ~open_descriptor() { ::close(d_number); }

    int number() const { return d_number; }

    [[noreturn]] void fail(int code) const
    {
        throw std::system_error(code, std::generic_category(), "cannot read " + d_name);
    }

private:
    const int d_number;
    const std::string d_name;
};

class plain_file : public input
{
public:
    plain_file(int number, const std::filesystem::path& path, uint64_t size)
        : d_file(number, path), d_size(size)
    {
        posix_fadvise(number, 0, 0, POSIX_FADV_SEQUENTIAL);
    }

    std::optional<uint64_t> size() const override { return d_size; }

    std::optional<size_t> read(void* to, uint64_t position, size_t bytes) override
    {
        std::mutex trouble;
        size_t good = bytes;
        int code = 0;
        reading_pool().share(bytes, [&](size_t at, size_t count) {
            for (const size_t end = at + count; at < end;) {
                const ssize_t got = pread(d_file.number(), static_cast<char*>(to) + at, end - at,
                                          off_t(position + at));
                if (got == 0 || (got < 0 && errno != EINTR)) {
                    const int cause = got < 0 ? errno : 0;
                    const std::lock_guard lock(trouble);
                    code = at == 0 ? cause : code;
                    good = std::min(good, at);
                    return;
                }
                at += std::max<ssize_t>(got, 0);
            }
        });
        if (code != 0) { // What came before a fault is passed on first.
            d_file.fail(code);
        }
        return good > 0 ? std::optional(good) : std::nullopt;
    }

private:
    open_descriptor d_file;
    uint64_t d_size;
};

class pipe_input : public sequential_input
{
public:
    pipe_input(int number, const std::filesystem::path& path) : d_file(number, path)
    {
        fcntl(number, F_SETPIPE_SZ, pipe_bytes);
    }

    std::optional<uint64_t> size() const override { return {}; }

private:
    std::optional<size_t> next(char* to, size_t bytes) override
    {
        pollfd waiting{ d_file.number(), POLLIN, 0 };
        if (poll(&waiting, 1, pipe_wait_ms) <= 0) {
            return 0;
        }
        const ssize_t got = ::read(d_file.number(), to, bytes);
        if (got < 0 && errno != EINTR && errno != EAGAIN) {
            d_file.fail(errno);
        }
        return got != 0 ? std::optional<size_t>(std::max<ssize_t>(got, 0)) : std::nullopt;
    }

    void rewind() override { d_file.fail(ESPIPE); }

    open_descriptor d_file;
};

std::unique_ptr<input> input_of(int number, const std::filesystem::path& path)
{
    struct stat status {
    };
    if (number < 0 || fstat(number, &status) != 0) {
        refuse(path, std::generic_category().message(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        ::close(number);
        refuse(path, "it is a folder");
    }
    if (S_ISREG(status.st_mode)) {
        return std::make_unique<plain_file>(number, path, status.st_size);
    }
    return std::make_unique<pipe_input>(number, path);
}

} // namespace

std::string input::text(uint64_t position, size_t bytes)
{
    const uint64_t all = size().value_or(0);
    std::string found(std::min<uint64_t>(bytes, all - std::min(all, position)), '\0');
    found.resize(read(found.data(), position, found.size()).value_or(0));
    return found;
}

std::optional<size_t> sequential_input::read(void* to, uint64_t position, size_t bytes)
{
    if (position < d_position) {
        rewind();
        d_position = 0;
    }
    for (;;) {
        const uint64_t unwanted = position - d_position;
        const auto got = next(static_cast<char*>(to),
                              unwanted > 0 ? std::min<uint64_t>(unwanted, bytes) : bytes);
        d_position += got.value_or(0);
        if (!got || unwanted == 0) {
            return got;
        }
        if (!size()) { // A pipe may take for ever, and the flowgraph must be able to stop.
            return 0;
        }
    }
}

std::unique_ptr<input> open_file(const std::filesystem::path& path)
{
    return input_of(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path);
}

std::unique_ptr<input> open_file_or_standard_input(const std::filesystem::path& path)
{
    return path == "-" ? input_of(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                       : open_file(path);
}

std::string shown(const std::filesystem::path& path)
{
    return path == "-" ? "standard input" : opencl::as_utf8(path.native());
}

void refuse(const std::filesystem::path& path, const std::string& cause)
{
    throw std::invalid_argument(shown(path) + ": " + cause);
}

} // namespace gr::cldsp::files

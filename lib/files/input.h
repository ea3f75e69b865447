// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace gr::cldsp::files {

//! Bytes to read, for one thread at a time. Failures throw exceptions that name the file.
class input
{
public:
    virtual ~input() = default;

    //! Nothing for a pipe or a device, which cannot go back either, and for decoded sound.
    virtual std::optional<uint64_t> size() const = 0;

    /*!
     * Reads up to `bytes` from `position` on. Returns how many, or nothing at the end. A pipe or a
     * decoder may give fewer than there are, and a pipe none if it has none within some
     * milliseconds.
     */
    virtual std::optional<size_t> read(void* to, uint64_t position, size_t bytes) = 0;

    //! For headers and metadata, not for pipes.
    std::string text(uint64_t position, size_t bytes);
};

//! An input that makes its bytes in order, and must start again to go back.
class sequential_input : public input
{
public:
    std::optional<size_t> read(void* to, uint64_t position, size_t bytes) final;

protected:
    virtual std::optional<size_t> next(char* to, size_t bytes) = 0;
    virtual void rewind() = 0;

private:
    uint64_t d_position = 0;
};

//! It does not wait for a pipe's writer. Throws std::invalid_argument.
std::unique_ptr<input> open_file(const std::filesystem::path& path);

//! The same, but "-" is standard input.
std::unique_ptr<input> open_file_or_standard_input(const std::filesystem::path& path);

//! A path as it can stand in a message.
std::string shown(const std::filesystem::path& path);

//! Throws std::invalid_argument.
[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause);

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/archives.h"

#include "files/archive_reader.h"

#include <archive_entry.h>

#include <algorithm>

namespace gr::cldsp::files {

namespace {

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
            auto fresh = std::make_unique<archive_reader>(d_path);
            for (size_t i = 0; i <= d_index; ++i) {
                if (fresh->next_entry() == nullptr) {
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
    std::unique_ptr<archive_reader> d_reader;
};

} // namespace

archive_contents list_archive(const std::filesystem::path& path,
                              bool (*wanted)(const std::filesystem::path&), size_t most_bytes)
{
    constexpr size_t entry_bytes = 1024; // About what a member takes in the list and its indexes
    uint64_t left = most_bytes;
    const auto spend = [&](uint64_t bytes) {
        if (bytes > left) {
            refuse(path, "its metadata is larger than the limit of " +
                             std::to_string(most_bytes >> 20) + " MiB for a whole archive");
        }
        left -= bytes;
    };
    archive_reader reader(path);
    archive_contents found;
    for (size_t index = 0; archive_entry* const entry = reader.next_entry(); ++index) {
        const char* name = archive_entry_pathname(entry);
        name = name != nullptr ? name : archive_entry_pathname_utf8(entry);
        if (archive_entry_filetype(entry) != AE_IFREG || name == nullptr) {
            continue;
        }
        spend(entry_bytes + std::string_view(name).size());
        member& each =
            found.members.emplace_back(member{ name, index, 0, reader.offset_of(entry) });
        if (!wanted(each.name)) {
            each.size = reader.verify(entry);
            continue;
        }
        const uint64_t told = std::max<la_int64_t>(archive_entry_size(entry), 0);
        spend(told);
        left += told; // A zip that was written to a pipe tells no size, so count what comes.
        std::string block(size_t{ 16 } << 10, '\0');
        while (const size_t got = reader.read(block.data(), block.size())) {
            spend(got);
            each.text.append(block, 0, got);
        }
        each.size = each.text.size();
    }
    found.cut_short = reader.is_cut_short();
    return found;
}

std::unique_ptr<input> open_member(const std::filesystem::path& path, const member& which)
{
    return std::make_unique<packed_member>(path, which);
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/sigmf.h"

#include "files/archives.h"
#include "files/recorder_names.h"
#include "files/sigmf_metadata.h"
#include "opencl/text.h"

#include <algorithm>
#include <map>
#include <regex>

namespace gr::cldsp::files {

namespace {

namespace fs = std::filesystem;

const std::string meta_suffix = ".sigmf-meta";
const std::string data_suffix = ".sigmf-data";
const std::string collection_suffix = ".sigmf-collection";

//! For all files of a collection or an archive together
constexpr size_t most_metadata_bytes = size_t{ 256 } << 20;

//! macOS adds a "._" twin of each file to an archive.
bool is_metadata(const fs::path& name)
{
    return (suffix_of(name) == meta_suffix || suffix_of(name) == collection_suffix) &&
           name.filename().native().rfind("._", 0) != 0;
}

std::string folded(const fs::path& name)
{
    return opencl::normalised(name.lexically_normal().native());
}

//! Where a recording's files are: on the disk, or in an archive. Letter case does not matter.
class file_set
{
public:
    file_set() = default;
    explicit file_set(const fs::path& archive)
        : d_archive(archive), d_contents(list_archive(archive, is_metadata, most_metadata_bytes))
    {
        for (const member& each : d_contents.members) {
            d_by_name.emplace(each.name.native(), &each);
        }
        for (const member& each : d_contents.members) {
            d_by_name.emplace(folded(each.name), &each);
        }
    }

    file_set(const file_set&) = delete;
    file_set& operator=(const file_set&) = delete;

    const archive_contents& contents() const { return d_contents; }

    std::optional<fs::path> find(const fs::path& name) const
    {
        if (d_archive) {
            const member* const found = member_named(name);
            return found != nullptr ? std::optional(found->name) : std::nullopt;
        }
        std::error_code unknown;
        if (fs::exists(name, unknown)) {
            return name;
        }
        for (const auto& each : fs::directory_iterator("." / name.parent_path(), unknown)) {
            if (folded(each.path().filename()) == folded(name.filename())) {
                return name.parent_path() / each.path().filename();
            }
        }
        return {};
    }

    sigmf_metadata metadata(const fs::path& name)
    {
        if (d_archive) {
            count_metadata(*d_archive, member_at(name).size);
            return { *d_archive / name, member_at(name).text };
        }
        const std::unique_ptr<input> file = open_file(find(name).value_or(name));
        count_metadata(name, file->size().value_or(0));
        return { name, file->text(0, most_metadata_bytes) };
    }

    //! The place of a data file, and the byte after its last.
    std::pair<dataset, uint64_t> samples(const fs::path& name) const
    {
        if (!d_archive) {
            const fs::path file = find(name).value_or(name);
            return { dataset{ file }, open_file(file)->size().value_or(0) };
        }
        const member& which = member_at(name);
        dataset found{ *d_archive, true };
        found.segments.front().first_byte = which.offset.value_or(0);
        if (!which.offset) {
            found.decoder = [path = *d_archive, where = member{ {}, which.index, which.size }] {
                return open_member(path, where);
            };
        }
        if (d_contents.cut_short) {
            found.note("is cut short, so no checksum vouches for its end. It is read as far as it "
                       "goes.");
        }
        return { found, which.offset.value_or(0) + which.size };
    }

private:
    void count_metadata(const fs::path& name, uint64_t bytes)
    {
        d_metadata_bytes += bytes;
        if (d_metadata_bytes > most_metadata_bytes) {
            refuse(name, "the recording's metadata is larger than the limit of " +
                             std::to_string(most_metadata_bytes >> 20) + " MiB");
        }
    }

    const member* member_named(const fs::path& name) const
    {
        auto found = d_by_name.find(name.native());
        found = found != d_by_name.end() ? found : d_by_name.find(folded(name));
        return found != d_by_name.end() ? found->second : nullptr;
    }

    const member& member_at(const fs::path& name) const
    {
        const member* const found = member_named(name);
        if (found == nullptr) {
            refuse(d_archive.value_or(""), "it does not hold " + shown(name));
        }
        return *found;
    }

    std::optional<fs::path> d_archive;
    archive_contents d_contents;
    std::map<std::string, const member*> d_by_name; //!< As they are written, and in lower case
    uint64_t d_metadata_bytes = 0;                  //!< Read so far
};

fs::path with_suffix(fs::path name, const std::string& suffix)
{
    return suffix_of(name) == suffix ? name : name.replace_extension(suffix);
}

dataset one_recording(file_set& files, const fs::path& name,
                      const std::optional<ops::packing>& asked)
{
    const sigmf_metadata metadata = files.metadata(name);
    const std::string named = metadata.dataset_name();
    const fs::path data =
        named.empty() ? with_suffix(name, data_suffix) : name.parent_path() / named;
    if (metadata.stands_alone() && !files.find(data)) {
        metadata.refuse("it was published without samples, as its core:metadata_only says");
    }
    auto [found, end] = files.samples(data);
    metadata.describe(found, end, asked);
    if (!found.is_archived) {
        found.metadata_file = files.find(name);
    }
    return found;
}

std::vector<dataset> collected(file_set& files, const fs::path& name,
                               const std::optional<ops::packing>& asked)
{
    std::vector<dataset> found;
    for (const std::string& stream : files.metadata(name).streams()) {
        const fs::path meta = suffix_of(stream) == meta_suffix ? stream : stream + meta_suffix;
        // An archive may keep each recording in a folder of its own.
        const auto within = files.find(name.parent_path() / stream / meta);
        found.push_back(one_recording(files, within.value_or(name.parent_path() / meta), asked));
    }
    return found;
}

std::vector<dataset> archived(const fs::path& path, const std::optional<ops::packing>& asked)
{
    file_set files(path);
    std::vector<fs::path> names;
    for (const member& each : files.contents().members) {
        if (is_metadata(each.name) && suffix_of(each.name) == collection_suffix) {
            return collected(files, each.name, asked);
        }
        if (is_metadata(each.name)) {
            names.push_back(each.name);
        }
    }
    if (names.empty()) {
        refuse(path, "it holds no " + meta_suffix + " file" +
                         (files.contents().cut_short ? " before it breaks off" : ""));
    }
    std::sort(names.begin(), names.end());
    std::vector<dataset> found;
    found.reserve(names.size());
    for (const fs::path& name : names) {
        found.push_back(one_recording(files, name, asked));
    }
    return found;
}

bool is_archive(const fs::path& path)
{
    static const std::regex ending(R"(\.(sigmf|tar|tgz|zip)(\.(gz|xz|bz2|zst))?$)");
    return std::regex_search(folded(path.filename()), ending);
}

} // namespace

std::vector<dataset> find_sigmf(const fs::path& path, const std::optional<ops::packing>& asked)
{
    file_set disk;
    const std::string suffix = suffix_of(path);
    std::error_code unknown;
    if (is_archive(path)) {
        return archived(path, asked);
    }
    if (suffix == collection_suffix) {
        return collected(disk, path, asked);
    }
    if (suffix == meta_suffix || (suffix == data_suffix && !asked)) {
        return { one_recording(disk, with_suffix(path, meta_suffix), asked) };
    }
    if (const fs::path meta = path.native() + meta_suffix;
        path != "-" && !fs::exists(path, unknown) && disk.find(meta)) {
        return { one_recording(disk, meta, asked) };
    }
    return {};
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/recording.h"

#include "files/dada.h"
#include "files/flac.h"
#include "files/meta_sink.h"
#include "files/recorder_names.h"
#include "files/sigmf.h"
#include "files/signatures.h"
#include "files/wav.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/recording_info.h>

#include <algorithm>
#include <numeric>

namespace gr::cldsp::files {

namespace {

std::optional<ops::packing> asked_format(const std::string& name)
{
    const auto format = ops::packing::named(name);
    if (!format && !name.empty()) {
        throw std::invalid_argument(
            "the format is \"" + shown(name) +
            "\", but must be like cf32, cs16, cs8 or cu8: c or r for complex or real; f32, f64, or "
            "s or u with 8, 16, 24 or 32; and _be if it is big-endian");
    }
    return format;
}

//! Refuses what would be read as noise.
void require_readable(const std::filesystem::path& path, const file_type& type)
{
    if (type.kind == container::compressed) {
        refuse(path, "it is compressed with " + type.name + ". Unpack it, into a file or a pipe.");
    }
    if (type.kind == container::foreign) {
        refuse(path, "it is " + type.name +
                         ", which gr-cldsp does not read. Convert it to SigMF or raw samples.");
    }
}

//! Looks at a pipe's first bytes as they pass, so that a header ends the stream with an error.
class raw_pipe : public sequential_input
{
public:
    explicit raw_pipe(const std::filesystem::path& path)
        : d_pipe(open_file_or_standard_input(path)), d_path(path)
    {
    }

    std::optional<uint64_t> size() const override { return {}; }

private:
    std::optional<size_t> next(char* to, size_t bytes) override
    {
        const auto got = d_pipe->read(to, d_passed, bytes);
        if (got > 0 && d_head.size() < signature_bytes) {
            const file_type type =
                type_of(d_head.append(to, std::min(got.value_or(0), signature_bytes)), d_path);
            require_readable(d_path, type);
            if (type.kind != container::raw) {
                refuse(d_path, "it is " + type.name +
                                   ", which cannot be read from a pipe. Save it, or send raw "
                                   "samples.");
            }
        }
        d_passed += got.value_or(0);
        return got;
    }

    void rewind() override { d_passed = 0; }

    const std::unique_ptr<input> d_pipe;
    const std::filesystem::path d_path;
    uint64_t d_passed = 0;
    std::string d_head;
};

//! File Meta Sink keeps detached headers in NAME.hdr. Null if there is no such file.
std::unique_ptr<input> detached_headers(const std::filesystem::path& data)
{
    const std::filesystem::path path = data.native() + ".hdr";
    std::error_code unknown;
    auto bytes = std::filesystem::is_regular_file(path, unknown) ? open_file(path) : nullptr;
    return bytes && starts_as_meta_header(bytes->text(0, signature_bytes)) ? std::move(bytes)
                                                                           : nullptr;
}

void read_file(input& bytes, const name_facts& name, const std::optional<ops::packing>& asked,
               dataset& found)
{
    const auto headers = detached_headers(found.file);
    const file_type type =
        type_of((headers ? *headers : bytes).text(0, signature_bytes), found.file);
    require_readable(found.file, type);
    switch (type.kind) {
    case container::wav:
        read_wav(bytes, name, found);
        break;
    case container::flac:
        read_flac(name, found);
        break;
    case container::dada:
        read_dada(bytes, found);
        break;
    case container::meta_sink:
        read_meta_sink(bytes, headers.get(), found);
        break;
    default:
        if (found.format) {
            found.append(0, bytes.size().value_or(0));
        }
    }
    if (asked && asked->name() != found.format.value().name()) {
        refuse(found.file, "it is " + type.name + " of " + found.format.value().name() +
                               " samples, not " + asked->name() + ". It needs no format.");
    }
}

dataset single_file(std::filesystem::path path, const std::optional<ops::packing>& asked)
{
    if (const auto data = path.parent_path() / path.stem();
        path.extension() == ".hdr" && detached_headers(data)) {
        path = data;
    }
    const name_facts name = facts_in_name(path);
    dataset found{ path };
    found.format = asked ? asked : name.format;
    std::error_code unknown;
    std::unique_ptr<input> bytes;
    if (!std::filesystem::is_fifo(path, unknown)) { // Opening and closing it would end its writer.
        bytes = open_file_or_standard_input(path);
    }
    found.is_pipe = !bytes || !bytes->size();
    if (found.is_pipe) {
        found.decoder = [path] { return std::make_unique<raw_pipe>(path); };
    } else {
        read_file(*bytes, name, asked, found);
    }
    name.complete(found);
    return found;
}

std::optional<double> as_seconds(const std::optional<instant>& time)
{
    return time ? std::optional(double(time->whole) + time->fraction) : std::nullopt;
}

//! Where another program would find the samples. SigMF's metadata tells of headers among them.
std::optional<uint64_t> data_offset(const dataset& found)
{
    const bool plain = !found.is_archived && !found.decoder &&
                       !(found.format && found.format->conjugated) &&
                       (found.metadata || found.is_contiguous());
    return plain ? std::optional(found.segments.front().first_byte) : std::nullopt;
}

} // namespace

std::vector<dataset> find_datasets(const std::filesystem::path& path, const std::string& format)
{
    const auto asked = asked_format(format);
    std::vector<dataset> found = find_sigmf(path, asked);
    if (found.empty()) {
        found.push_back(single_file(path, asked));
    }
    const auto unlike = [&first = found.front()](const dataset& each) {
        return each.length != first.length ||
               each.captures.front().sample_rate != first.captures.front().sample_rate;
    };
    if (std::any_of(found.begin(), found.end(), unlike)) {
        for (dataset& each : found) {
            each.notes.push_back(shown(path) + " holds recordings of different lengths or rates");
        }
    }
    return found;
}

size_t count_channels(const std::vector<dataset>& all)
{
    return std::accumulate(all.begin(), all.end(), size_t{ 0 },
                           [](size_t sum, const dataset& each) { return sum + each.channels; });
}

std::pair<size_t, size_t> find_channel(const std::vector<dataset>& all, int channel)
{
    size_t own = ops::in_range("the channel", channel, 0, int64_t(count_channels(all)) - 1);
    size_t index = 0;
    for (; own >= all[index].channels; ++index) {
        own -= all[index].channels;
    }
    return { index, own };
}

} // namespace gr::cldsp::files

namespace gr::cldsp {

recording_info describe_recording(const std::filesystem::path& path, const std::string& format,
                                  int channel)
{
    const std::vector<files::dataset> all = files::find_datasets(path, format);
    const files::dataset& found = all[files::find_channel(all, channel).first];
    recording_info info;
    for (const files::capture& each : found.captures) {
        info.captures.push_back({ each.first_sample, each.sample_rate, each.center_freq,
                                  files::as_seconds(each.start_time), each.lost_samples,
                                  each.global_index });
    }
    if (found.format) {
        info.format = found.format->name();
    }
    info.sample_rate = info.captures.front().sample_rate;
    info.center_freq = info.captures.front().center_freq;
    info.start_time = info.captures.front().start_time;
    info.channels = int(files::count_channels(all));
    info.length = found.length;
    info.notes = found.notes;
    info.is_pipe = found.is_pipe;
    info.data_file = found.file;
    info.data_offset = files::data_offset(found);
    info.metadata_file = found.metadata_file;
    info.metadata = found.metadata;
    return info;
}

} // namespace gr::cldsp

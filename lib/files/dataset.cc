// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/dataset.h"

#include "files/recorder_names.h"
#include "files/sigmf.h"
#include "files/wav.h"

#include <algorithm>
#include <cmath>
#include <ctime>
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

//! Such files would be read as noise.
void require_raw(const std::filesystem::path& path, std::string_view head)
{
    using namespace std::string_view_literals;
    if (starts_as_wav(head)) {
        refuse(path,
               "it is a WAV file, which cannot be read from a pipe. Save it, or send raw samples.");
    }
    for (const std::string_view magic :
         { "\x1f\x8b\x08"sv,
           "\xfd"
           "7zXZ"sv,
           "\x28\xb5\x2f\xfd"sv, "BZh9"sv, "PK\x03\x04"sv, "fLaC"sv }) {
        if (head.substr(0, magic.size()) == magic) {
            refuse(path, "it is compressed. Unpack it, into a file or a pipe.");
        }
    }
}

//! Looks at a pipe's first bytes as they pass.
class raw_pipe : public sequential_input
{
public:
    raw_pipe(std::unique_ptr<input> pipe, std::filesystem::path path)
        : d_pipe(std::move(pipe)), d_path(std::move(path))
    {
    }

    std::optional<uint64_t> size() const override { return {}; }

private:
    std::optional<size_t> next(char* to, size_t bytes) override
    {
        const auto got = d_pipe->read(to, d_passed, bytes);
        if (d_passed < wav_magic_bytes) {
            require_raw(d_path, d_head.append(to, std::min(got.value_or(0), wav_magic_bytes)));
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

dataset raw_or_wav(const std::filesystem::path& path, const std::optional<ops::packing>& asked)
{
    dataset found = dataset_by_name(path);
    std::error_code unknown;
    if (std::filesystem::is_fifo(path, unknown)) { // Opening and closing it would end its writer.
        found.is_pipe = true;
        found.format = asked ? asked : found.format;
        return found;
    }
    const std::unique_ptr<input> bytes = found.open();
    found.is_pipe = !bytes->size();
    if (!found.is_pipe && starts_as_wav(bytes->text(0, wav_magic_bytes))) {
        read_wav_header(*bytes, found);
        if (asked && asked->name() != found.format.value().name()) {
            refuse(path, "it is a WAV file of " + found.format.value().name() + " samples, not " +
                             asked->name() + ". It needs no format.");
        }
        return found;
    }
    require_raw(path, bytes->text(0, wav_magic_bytes));
    found.format = asked ? asked : found.format;
    if (const auto size = bytes->size()) {
        found.end_at(*size);
    }
    return found;
}

std::optional<double> as_seconds(const std::optional<instant>& time)
{
    return time ? std::optional(double(time->whole) + time->fraction) : std::nullopt;
}

} // namespace

std::optional<instant> instant::of(const std::array<int, 6>& parts, double fraction)
{
    const auto [year, month, day, hour, minute, second] = parts;
    std::tm fields{ 0, minute, hour, day, month - 1, year - 1900 };
    const int64_t whole = timegm(&fields); // It carries whatever is out of range.
    if (year < 1970 || year > 9999 || fields.tm_mon != month - 1 || fields.tm_mday != day ||
        fields.tm_hour != hour || second > 60) {
        return {};
    }
    return instant{ whole + second, 0 }.after(fraction);
}

instant instant::after(double seconds) const
{
    const double carried = std::floor(fraction + seconds);
    return { whole + int64_t(std::clamp(carried, -1e15, 1e15)), fraction + (seconds - carried) };
}

std::unique_ptr<input> dataset::open() const
{
    if (archived && !archived->offset) {
        return open_member(file, *archived);
    }
    auto bytes = file == "-" ? open_standard_input() : open_file(file);
    return is_pipe ? std::make_unique<raw_pipe>(std::move(bytes), file) : std::move(bytes);
}

void dataset::end_at(uint64_t byte)
{
    if (format) {
        const uint64_t bytes = byte - std::min(byte, captures.back().first_byte);
        length = captures.back().first_sample + bytes / frame_bytes();
        if (bytes % frame_bytes() > 0) {
            note("ends with part of a " + format->name() + " sample, which is left out");
        }
    }
}

std::vector<dataset> find_datasets(const std::filesystem::path& path, const std::string& format)
{
    const auto asked = asked_format(format);
    std::vector<dataset> found = find_sigmf(path, asked);
    if (found.empty()) {
        dataset& only = found.emplace_back(raw_or_wav(path, asked));
        if (only.name_has_several_centres && !only.captures.front().center_freq) {
            only.note("has a name that can be read as more than one centre frequency");
        }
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
    if (!found.archived && !found.is_pipe) {
        info.data_offset = found.captures.front().first_byte;
    }
    info.metadata_file = found.metadata_file;
    info.metadata = found.metadata;
    return info;
}

} // namespace gr::cldsp

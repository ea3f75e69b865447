// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/meta_sink.h"

#include "files/pmt_dictionary.h"

#include <algorithm>
#include <cmath>
#include <utility>

// Each segment has a dictionary of a fixed size, then a second one with the stream's other tags,
// and then its samples. The sink fills in a segment's size only when it starts the next or closes.

namespace gr::cldsp::files {

namespace {

constexpr size_t meta_header_bytes = 149;
constexpr size_t most_extra_bytes = 16 << 20;

struct meta_header {
    uint64_t header_bytes;
    uint64_t data_bytes;
    uint64_t item_bytes;
    uint64_t type;
    bool complex;
    double rate;
    instant time;
    std::optional<double> center_freq;
};

std::optional<meta_header> parse_meta_header(std::string_view bytes)
{
    pmt_numbers values = read_pmt_dictionary(bytes.substr(0, meta_header_bytes));
    bool good = true;
    const auto number = [&](const char* key, size_t index = 0) {
        const std::vector<double>& all = values[key];
        good = good && index < all.size() && std::abs(all[index]) < 0x1p53;
        return good ? all[index] : 0;
    };
    const auto count = [&](const char* key) { return uint64_t(std::max(number(key), 0.0)); };
    const meta_header header{ count("strt"),
                              count("bytes"),
                              count("size"),
                              count("type"),
                              count("cplx") > 0,
                              number("rx_rate"),
                              instant{ int64_t(count("rx_time")), 0 }.after(number("rx_time", 1)) };
    good = good && header.header_bytes >= meta_header_bytes && header.item_bytes > 0;
    return good ? std::optional(header) : std::nullopt;
}

std::optional<meta_header> meta_header_at(input& bytes, uint64_t position)
{
    auto header = parse_meta_header(bytes.text(position, meta_header_bytes));
    if (header) {
        const auto extra_bytes =
            std::min<uint64_t>(header->header_bytes - meta_header_bytes, most_extra_bytes);
        const std::vector<double> centre =
            read_pmt_dictionary(bytes.text(position + meta_header_bytes, extra_bytes))["rx_freq"];
        if (centre.size() == 1 && std::isfinite(centre[0])) {
            header->center_freq = centre[0];
        }
    }
    return header;
}

void set_meta_format(const meta_header& header, dataset& found)
{
    // In the order of gr_file_types. No format has the 64-bit integers of "long long".
    constexpr std::array numbers{ "s8", "s16", "s32", "s32", "", "f32", "f64" };
    const std::string name = header.type < numbers.size() ? numbers[header.type] : "";
    const auto told = ops::packing::named((header.complex ? "c" : "r") + name);
    if (!told) {
        refuse(found.file, "its headers have the type " + std::to_string(header.type) +
                               ", which is not bytes, shorts, ints, floats or doubles");
    }
    // A header cannot say that bytes are unsigned, and GRC calls interleaved I and Q real.
    const auto& hint = found.format;
    if (!hint || hint->bits != told->bits || (hint->kind == 'f') != (told->kind == 'f') ||
        (told->complex && !hint->complex) || hint->big_endian) {
        found.format = told;
    }
    const size_t sample_bytes = found.format.value().sample_bytes();
    const uint64_t channels = std::max<uint64_t>(header.item_bytes / sample_bytes, 1);
    if (channels > most_file_channels ||
        (header.item_bytes % sample_bytes > 0 && 2 * header.item_bytes != sample_bytes)) {
        refuse(found.file, "its items have " + std::to_string(header.item_bytes) +
                               " bytes, which is not 1 to " + std::to_string(most_file_channels) +
                               " " + found.format.value().name() + " samples");
    }
    found.channels = channels;
}

/*!
 * Whether a header's time came from an rx_time tag. Otherwise the sink has moved it on by the last
 * segment's length or, if another tag ended that segment, has left it as it was.
 */
bool has_own_time(const meta_header& header, const std::optional<meta_header>& before)
{
    const double step = header.time.since(before ? before->time : instant{ 0, 0 });
    if (!before || step == 0) {
        return step != 0;
    }
    const uint64_t items = before->data_bytes / before->item_bytes;
    return std::abs(step * before->rate - double(items)) >= 0.5;
}

//! Starts a capture at the end of the dataset, if the header tells of a change.
void follow_header(const meta_header& header, bool own_time, dataset& found)
{
    const capture& last = found.captures.back();
    const uint64_t passed = found.length.value_or(0) - last.first_sample;
    capture next;
    next.sample_rate = header.rate > 0 ? std::optional(header.rate) : std::nullopt;
    next.center_freq = header.center_freq;
    next.lost_samples = passed == 0 ? last.lost_samples : 0;
    if (last.start_time && (last.sample_rate || passed == 0)) {
        next.start_time = last.start_time->after(double(passed) / last.sample_rate.value_or(1));
    }
    bool changed = next.sample_rate != last.sample_rate || next.center_freq != last.center_freq;
    if (own_time) {
        const double lost =
            next.start_time ? std::round(header.time.since(*next.start_time) * header.rate) : 0;
        changed = changed || !next.start_time || lost != 0;
        if (last.first_sample + passed > 0) {
            next.lost_samples = int64_t(std::clamp(double(next.lost_samples) + lost, 0.0, 0x1p62));
        }
        next.start_time = header.time;
    }
    if (changed) {
        found.begin_capture(next);
    }
}

} // namespace

bool starts_as_meta_header(std::string_view head)
{
    // Any of the header's keys will do, so that a damaged header is not taken for samples.
    const pmt_numbers values = read_pmt_dictionary(head.substr(0, meta_header_bytes));
    const std::array keys{ "strt", "bytes", "rx_rate", "rx_time", "cplx", "version" };
    return std::any_of(keys.begin(), keys.end(),
                       [&](const char* key) { return values.count(key) > 0; });
}

void read_meta_sink(input& bytes, input* detached, dataset& found)
{
    input& headers = detached != nullptr ? *detached : bytes;
    const uint64_t size = bytes.size().value_or(0);
    const uint64_t headers_end = headers.size().value_or(0);
    const auto damaged = [&](uint64_t position) {
        refuse(found.file.native() + (detached != nullptr ? ".hdr" : ""),
               "it is damaged: no header of File Meta Sink starts at byte " +
                   std::to_string(position));
    };

    std::optional<meta_header> header = meta_header_at(headers, 0);
    if (!header) {
        damaged(0);
    }
    set_meta_format(header.value(), found);
    std::optional<meta_header> before;
    for (uint64_t position = 0, data_end = 0; header;) {
        position += header->header_bytes;
        const uint64_t first = std::min(detached != nullptr ? data_end : position, size);
        position += detached != nullptr ? 0 : header->data_bytes;
        const auto next = meta_header_at(headers, position);
        data_end = first + header->data_bytes;
        if (data_end > size) {
            found.note(shorter_than_header);
            data_end = size;
        } else if (!next && data_end < size && (header->data_bytes == 0 || detached != nullptr)) {
            found.note(longer_than_header);
            data_end = size;
        }
        if (!next && data_end < size && position + meta_header_bytes <= headers_end) {
            damaged(position);
        }
        if (next && (next->type != header->type || next->item_bytes != header->item_bytes ||
                     next->complex != header->complex)) {
            refuse(found.file, "its sample format changes at byte " + std::to_string(data_end));
        }
        if (next && header->data_bytes % found.frame_bytes() > 0) {
            refuse(found.file,
                   "a segment ends within a sample, at byte " + std::to_string(data_end));
        }
        follow_header(*header, has_own_time(*header, before), found);
        found.append(first, data_end - first);
        before = std::exchange(header, data_end < size ? next : std::nullopt);
    }
    if (found.captures.size() > 1 && found.captures.back().first_sample == found.length) {
        found.captures.pop_back();
    }
    found.note_gaps("rx_time");
}

} // namespace gr::cldsp::files

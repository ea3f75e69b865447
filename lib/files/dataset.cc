// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/dataset.h"

#include <algorithm>

namespace gr::cldsp::files {

std::unique_ptr<input> dataset::open() const
{
    if (decoder) {
        return decoder();
    }
    return open_file_or_standard_input(file);
}

void dataset::append(uint64_t first_byte, uint64_t bytes)
{
    const uint64_t before = length.value_or(0);
    if (segments.back().first_sample == before) {
        segments.pop_back();
    }
    segments.push_back({ before, first_byte });
    length = before + bytes / frame_bytes();
    if (bytes % frame_bytes() > 0) {
        note("ends with part of a " + format.value().name() + " sample, which is left out");
    }
}

void dataset::begin_capture(capture next)
{
    next.first_sample = length.value_or(0);
    if (captures.back().first_sample == next.first_sample) {
        captures.pop_back();
    }
    captures.push_back(next);
}

bool dataset::is_contiguous() const
{
    return std::all_of(segments.begin(), segments.end(), [this](const segment& each) {
        return each.first_sample == 0 ||
               each.first_byte == segments.front().first_byte + each.first_sample * frame_bytes();
    });
}

void dataset::note(const std::string& text)
{
    std::string whole = shown(file) + " " + text;
    if (std::find(notes.begin(), notes.end(), whole) == notes.end()) {
        notes.push_back(std::move(whole));
    }
}

void dataset::note_gaps(const std::string& evidence)
{
    const auto is_gap = [](const capture& each) { return each.lost_samples != 0; };
    const auto gap = std::find_if(captures.begin(), captures.end(), is_gap);
    if (const auto gaps = std::count_if(gap, captures.end(), is_gap); gaps > 0) {
        note("has a gap in " + evidence + ": " + std::to_string(gap->lost_samples) +
             " samples were lost before sample " + std::to_string(gap->first_sample) +
             (gaps > 1 ? ", and more at " + std::to_string(gaps - 1) + " later places" : "") +
             ". A delay that is measured after a gap is false.");
    }
}

void dataset::set_sound_format(const std::string& numbers, size_t sound_channels)
{
    channels = (sound_channels + 1) / 2;
    if (channels < 1 || channels > most_file_channels) {
        refuse(file, "it has " + std::to_string(sound_channels) + " channels, but must have 1 to " +
                         std::to_string(2 * most_file_channels));
    }
    if (sound_channels > 1 && sound_channels % 2 > 0) {
        refuse(file,
               "its " + std::to_string(sound_channels) + " channels are not pairs of I and Q");
    }
    format = ops::packing::named((sound_channels > 1 ? "c" : "r") + numbers);
    if (!format) {
        refuse(file, "its numbers are " + numbers + ", which no sample format has");
    }
    if (format->kind == 'u') {
        format->zero = format->full_scale = 128;
    }
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/input.h"
#include "files/values.h"
#include "ops/recordings/packing.h"

#include <functional>
#include <vector>

namespace gr::cldsp::files {

constexpr size_t most_file_channels = 1000;

//! Samples with one tuning and no gap in time.
struct capture {
    uint64_t first_sample = 0;
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::optional<instant> start_time;
    int64_t lost_samples = 0;
    std::optional<uint64_t> global_index;
};

//! Samples that lie in a row, with no header between them. Every capture starts a segment.
struct segment {
    uint64_t first_sample = 0;
    uint64_t first_byte = 0; //!< In what dataset::open() gives
};

//! Samples that lie in one file, and all that is known of them.
struct dataset {
    std::unique_ptr<input> open() const;
    size_t frame_bytes() const { return channels * format.value().sample_bytes(); }

    //! Adds a segment to the end. The format and the channels must be known.
    void append(uint64_t first_byte, uint64_t bytes);

    //! The capture starts with the next segment.
    void begin_capture(capture next);

    //! Whether the samples follow each other with no header between them.
    bool is_contiguous() const;

    void note(const std::string& text);

    //! Tells of the captures' lost samples, which were found from `evidence`.
    void note_gaps(const std::string& evidence);

    //! Sets the format and channels of a sound file, whose `numbers` are like "s16" or "f32_be".
    void set_sound_format(const std::string& numbers, size_t sound_channels);

    std::filesystem::path file;
    bool is_archived = false;
    bool is_pipe = false;

    //! Gives the bytes that the segments lie in, if they are not simply those of the file.
    std::function<std::unique_ptr<input>()> decoder;

    std::optional<ops::packing> format;
    size_t channels = 1;
    std::optional<uint64_t> length;
    std::vector<capture> captures = { {} };
    std::vector<segment> segments = { {} };
    std::vector<std::string> notes;

    std::optional<std::filesystem::path> metadata_file;
    std::optional<std::string> metadata;
};

// The notes that several formats share
constexpr const char* shorter_than_header =
    "is shorter than its header says, and is read as far as it goes";
constexpr const char* longer_than_header =
    "has more samples than its header says, as when a recorder is killed, and is read to its end";

} // namespace gr::cldsp::files

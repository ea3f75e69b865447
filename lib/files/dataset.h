// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/archives.h"
#include "ops/recordings/unpacker.h"

#include <gnuradio/cldsp/recording_info.h>

namespace gr::cldsp::files {

//! A time in UTC. One double would be coarser than a sample.
struct instant {
    //! From the year, month, day, hour, minute and second. Nothing if there is no such time.
    static std::optional<instant> of(const std::array<int, 6>& parts, double fraction = 0);

    instant after(double seconds) const;

    int64_t whole; //!< Seconds since 1970
    double fraction;
};

struct capture {
    uint64_t first_sample = 0;
    uint64_t first_byte = 0; //!< In what dataset::open() gives
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::optional<instant> start_time;
    int64_t lost_samples = 0;
    std::optional<uint64_t> global_index;
};

//! Samples that lie in one place, and all that is known of them.
struct dataset {
    std::unique_ptr<input> open() const;
    size_t frame_bytes() const { return channels * format.value().sample_bytes(); }

    //! Sets the length, if the format is known, from where the last capture's samples end.
    void end_at(uint64_t byte);

    void note(const std::string& text) { notes.push_back(shown(file) + " " + text); }

    std::filesystem::path file;
    std::optional<member> archived;
    bool is_pipe = false;
    bool name_has_several_centres = false;

    std::optional<ops::packing> format;
    size_t channels = 1;
    std::optional<uint64_t> length;
    std::vector<capture> captures = { {} };
    std::vector<std::string> notes;

    std::optional<std::filesystem::path> metadata_file;
    std::optional<std::string> metadata;
};

//! The datasets of a recording of any kind. Their channels, in this order, are the recording's.
std::vector<dataset> find_datasets(const std::filesystem::path& path, const std::string& format);

//! Which dataset has a channel of the recording, and as which of its own.
std::pair<size_t, size_t> find_channel(const std::vector<dataset>& all, int channel);

size_t count_channels(const std::vector<dataset>& all);

} // namespace gr::cldsp::files

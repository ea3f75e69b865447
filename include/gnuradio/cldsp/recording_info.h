// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gr::cldsp {

//! A stretch of a recording with no gap and no change of tuning.
struct capture_info {
    uint64_t first_sample = 0;
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::optional<double> start_time;     //!< In seconds since 1970, UTC
    int64_t lost_samples = 0;             //!< Between the last capture and this one
    std::optional<uint64_t> global_index; //!< SigMF's count of samples at the radio
};

//! The facts about one channel of a recording, from its header or its name. Unknown ones are empty.
struct recording_info {
    //! Such as "cf32", "cs16", "cu8" or "rs16_be": complex or real, the kind of number, its bits.
    std::optional<std::string> format;

    // These three are the first capture's.
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::optional<double> start_time;

    int channels = 1;
    std::optional<uint64_t> length; //!< In samples
    std::vector<capture_info> captures;

    //! Warnings for the user, such as that the file is truncated.
    std::vector<std::string> notes;

    bool is_pipe = false;
    std::filesystem::path data_file;     //!< The file or archive that holds the samples
    std::optional<uint64_t> data_offset; //!< Of the first sample, unless compressed
    std::optional<std::filesystem::path> metadata_file;
    std::optional<std::string> metadata; //!< SigMF's, as JSON
};

/*!
 * Reads the header or name of a WAV, FLAC, SigMF, DADA, File Meta Sink or raw recording. "-" is
 * standard input, and nothing is read from a pipe. `format` gives the sample format if the name
 * does not. Throws std::invalid_argument.
 */
CLDSP_API recording_info describe_recording(const std::filesystem::path& path,
                                            const std::string& format = "", int channel = 0);

} // namespace gr::cldsp

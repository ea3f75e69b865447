// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

#include <gnuradio/cldsp/api.h>

#include <cstdio>
#include <mutex>

namespace gr::cldsp::detection {

//! How one channel lies in the frames of a recording.
struct sample_layout {
    ops::packing format;
    size_t channels = 1;
    size_t channel = 0;

    size_t frame_bytes() const { return channels * format.sample_bytes(); }
};

//! Reads any stretch of a recording, still packed, for any number of threads.
class CLDSP_API sample_reader
{
public:
    /*!
     * The first three are as for describe_recording(). What is compressed is unpacked only once,
     * into a file without a name in the folder `scratch`.
     */
    sample_reader(const std::filesystem::path& path, const std::string& format, int channel,
                  std::filesystem::path scratch);

    const sample_layout& layout() const { return d_layout; }

    //! Throws if the file ends before the last of the frames.
    void read(uint64_t first, size_t count, char* to);

private:
    void read_bytes(uint64_t position, size_t bytes, char* to);
    void unpack_until(uint64_t end);

    files::dataset d_samples;
    sample_layout d_layout;
    const std::filesystem::path d_scratch;
    std::unique_ptr<files::input> d_input;

    std::mutex d_mutex; //!< Guards these two, and an input that has to be unpacked.
    std::unique_ptr<FILE, int (*)(FILE*)> d_unpacked{ nullptr, std::fclose };
    uint64_t d_unpacked_bytes = 0;
};

} // namespace gr::cldsp::detection

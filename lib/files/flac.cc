// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/flac.h"

#include <sndfile.h>

#include <algorithm>
#include <mutex>

namespace gr::cldsp::files {

namespace {

//! The highest rate that most encoders accept. Faster recordings are saved with a false one.
constexpr double fastest_flac_rate = 655350;

//! The decoded samples, as little-endian integers of the file's width. Reads are of whole frames.
class flac_input : public input
{
public:
    explicit flac_input(const std::filesystem::path& path) : d_path(path)
    {
        static std::mutex opening; // Why it failed is a global of the library's.
        const std::lock_guard lock(opening);
        d_handle.reset(sf_open(path == "-" ? "/dev/stdin" : path.c_str(), SFM_READ, &d_info));
        if (!d_handle) {
            refuse(path, std::string("its FLAC header cannot be read: ") + sf_strerror(nullptr));
        }
    }

    const SF_INFO& info() const { return d_info; }

    size_t number_bytes() const
    {
        const int numbers = d_info.format & SF_FORMAT_SUBMASK;
        return numbers == SF_FORMAT_PCM_S8   ? 1
               : numbers == SF_FORMAT_PCM_16 ? 2
               : numbers == SF_FORMAT_PCM_24 ? 3
                                             : 4;
    }

    //! An encoder that writes to a pipe cannot tell the length.
    bool tells_length() const { return d_info.frames < SF_COUNT_MAX; }

    bool reaches_its_end()
    {
        return tells_length() && sf_seek(d_handle.get(), d_info.frames - 1, SEEK_SET) >= 0 &&
               decode(1) == 1;
    }

    //! Decodes until the file ends or breaks off.
    uint64_t count_frames()
    {
        // A failed read gives no samples, so each read is of one block of the shortest kind.
        constexpr size_t step = 16;
        uint64_t frames = 0;
        while (const size_t got = decode(step)) {
            frames += got;
        }
        return frames;
    }

    bool has_failed() const { return sf_error(d_handle.get()) != SF_ERR_NO_ERROR; }

    std::optional<uint64_t> size() const override { return {}; }

    std::optional<size_t> read(void* to, uint64_t position, size_t bytes) override
    {
        constexpr size_t most_frames = 1 << 16;
        const size_t width = number_bytes();
        const size_t frame_bytes = width * d_info.channels;
        const auto first = sf_count_t(position / frame_bytes);
        const bool placed = first == d_next || sf_seek(d_handle.get(), first, SEEK_SET) == first;
        const size_t frames = placed ? decode(std::min(bytes / frame_bytes, most_frames)) : 0;
        if (frames == 0) {
            refuse(d_path, "it is damaged after sample " + std::to_string(first) +
                               (has_failed() ? std::string(": ") + sf_strerror(d_handle.get())
                                             : std::string()));
        }
        d_next = first + sf_count_t(frames);
        auto* next = static_cast<uint8_t*>(to);
        for (size_t i = 0; i < frames * d_info.channels; ++i) {
            for (size_t byte = 4 - width; byte < 4; ++byte) { // The library fills an int's top.
                *next++ = uint8_t(uint32_t(d_numbers[i]) >> 8 * byte);
            }
        }
        return frames * frame_bytes;
    }

private:
    //! Into d_numbers. Returns 0 at the end, and after a fault such as a wrong checksum.
    size_t decode(size_t frames)
    {
        d_numbers.resize(frames * d_info.channels);
        const sf_count_t got = sf_readf_int(d_handle.get(), d_numbers.data(), sf_count_t(frames));
        return has_failed() ? 0 : size_t(got);
    }

    const std::filesystem::path d_path;
    SF_INFO d_info{};
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> d_handle{ nullptr, sf_close };
    std::vector<int> d_numbers;
    sf_count_t d_next = 0;
};

} // namespace

void read_flac(const name_facts& name, dataset& found)
{
    flac_input file(found.file);
    found.set_sound_format("s" + std::to_string(8 * file.number_bytes()), file.info().channels);
    found.decoder = [path = found.file] { return std::make_unique<flac_input>(path); };
    if (name.sample_rate.value_or(0) <= fastest_flac_rate) {
        found.captures.front().sample_rate = file.info().samplerate;
    }
    uint64_t frames = file.info().frames;
    if (!file.reaches_its_end()) {
        flac_input again(found.file);
        frames = again.count_frames();
        if (again.tells_length() || again.has_failed()) {
            found.note("is cut short or damaged, and is read as far as it goes");
        }
    }
    found.append(0, frames * found.frame_bytes());
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/wav.h"

#include <sndfile.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <regex>

// libsndfile finds the format and the first sample. It does not read the samples, which go to the
// device as they are, and nor does it say where they end, since it trusts sizes that may be stale.

namespace gr::cldsp::files {

namespace {

constexpr size_t most_chunks = 1000;
constexpr uint64_t most_chunk_bytes = 16 << 10;

//! So little after the samples is padding or a tag, whatever it looks like.
constexpr uint64_t most_trailing_bytes = 1024;

uint64_t number_in(const std::string& bytes, size_t at, size_t count, bool big_endian = false)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count && at + count <= bytes.size(); ++i) {
        value = value << 8 | uint8_t(bytes[at + (big_endian ? i : count - 1 - i)]);
    }
    return value;
}

class sound_file
{
public:
    sound_file(input& bytes, const std::filesystem::path& path) : d_bytes(bytes)
    {
        static SF_VIRTUAL_IO access{
            [](void* self) { return of(self).size(); },
            [](sf_count_t offset, int whence, void* self) {
                sound_file& file = of(self);
                offset += whence == SEEK_CUR   ? file.d_position
                          : whence == SEEK_END ? file.size()
                                               : 0;
                return file.d_position = std::max<sf_count_t>(offset, 0);
            },
            [](void* to, sf_count_t count, void* self) { return of(self).read(to, count); },
            nullptr,
            [](void* self) { return of(self).d_position; },
        };
        static std::mutex opening; // Why it failed is a global of the library's.
        const std::lock_guard lock(opening);
        d_handle.reset(sf_open_virtual(&access, SFM_READ, &d_info, this));
        if (!d_handle) {
            refuse(path, std::string("its WAV header cannot be read: ") + sf_strerror(nullptr));
        }
        d_first_byte = d_position;
    }

    const SF_INFO& info() const { return d_info; }
    uint64_t first_byte() const { return d_first_byte; }

private:
    static sound_file& of(void* self) { return *static_cast<sound_file*>(self); }
    sf_count_t size() const { return sf_count_t(d_bytes.size().value_or(0)); }

    sf_count_t read(void* to, sf_count_t count) noexcept
    {
        try {
            const auto got = sf_count_t(d_bytes.read(to, d_position, count).value_or(0));
            if (d_position == 0 && got >= 4 &&
                std::memcmp(static_cast<char*>(to) + 2, "64", 2) == 0) {
                std::memcpy(to, "RIFF",
                            4); // Its reader of RF64 gets lost after a chunk of odd size.
            }
            d_position += got;
            return got;
        } catch (const std::exception&) {
            return 0;
        }
    }

    input& d_bytes;
    sf_count_t d_position = 0;
    uint64_t d_first_byte = 0;
    SF_INFO d_info{};
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> d_handle{ nullptr, sf_close };
};

ops::packing wav_format(const SF_INFO& info, bool big_endian, const std::filesystem::path& path)
{
    static const std::map<int, std::string> numbers{
        { SF_FORMAT_PCM_U8, "u8" },  { SF_FORMAT_PCM_16, "s16" }, { SF_FORMAT_PCM_24, "s24" },
        { SF_FORMAT_PCM_32, "s32" }, { SF_FORMAT_FLOAT, "f32" },  { SF_FORMAT_DOUBLE, "f64" },
    };
    const auto number = numbers.find(info.format & SF_FORMAT_SUBMASK);
    if (number == numbers.end()) {
        refuse(path, "it is a WAV file of compressed sound, and not of plain samples");
    }
    if (info.channels > 1 && info.channels % 2 > 0) {
        refuse(path, "its " + std::to_string(info.channels) + " channels are not pairs of I and Q");
    }
    ops::packing format = ops::packing::named((info.channels > 1 ? "c" : "r") + number->second +
                                              (big_endian ? "_be" : ""))
                              .value();
    if (format.kind == 'u') {
        format.zero = format.full_scale = 128;
    }
    return format;
}

//! SpectraVue's chunk has two Windows SYSTEMTIMEs and then the centre. SDR Console's has XML.
void read_auxi(std::string chunk, capture& first)
{
    const auto word = [&](size_t index) { return int(number_in(chunk, 2 * index, 2)); };
    if (chunk.find('<') > 3 || word(1) <= 12) {
        const auto time =
            instant::of({ word(0), word(1), word(3), word(4), word(5), word(6) }, word(7) / 1e3);
        first.start_time = time ? time : first.start_time;
        // Only a name can tell of a centre that 32 bits do not hold.
        if (const uint64_t centre = number_in(chunk, 32, 4);
            centre > 0 && first.center_freq.value_or(0) < 0x1p32) {
            first.center_freq = double(centre);
        }
        return;
    }
    chunk.erase(std::remove(chunk.begin(), chunk.end(), '\0'), chunk.end());
    std::smatch found;
    if (std::regex_search(chunk, found, std::regex(R"(RadioCenterFreq="(\d{1,15}))"))) {
        first.center_freq = double(std::stoll(found[1]));
    }
    if (std::regex_search(chunk, found, std::regex(R"(UTCSeconds="(\d{1,15}))"))) {
        first.start_time = instant{ std::stoll(found[1]), 0 };
    }
}

using chunk_list = std::map<std::string, std::string>;

//! Adds the start of each chunk from `position` on, for as long as they look like chunks.
bool read_chunks(input& bytes, uint64_t position, uint64_t end, bool big_endian, chunk_list& all)
{
    const uint64_t first = position;
    static const std::regex identifier("[A-Za-z0-9_ ]{4}");
    for (size_t count = 0; count < most_chunks; ++count) {
        const std::string head = bytes.text(position, 8);
        const uint64_t size = number_in(head, 4, 4, big_endian);
        if (!std::regex_match(head.substr(0, 4), identifier) || position + 8 + size > end) {
            break;
        }
        all.emplace(head.substr(0, 4), bytes.text(position + 8, std::min(size, most_chunk_bytes)));
        position += 8 + size + size % 2;
    }
    return position > first;
}

} // namespace

bool starts_as_wav(std::string_view head)
{
    const std::string_view container = head.substr(0, 4);
    return head.size() >= wav_magic_bytes && head.substr(8, 4) == "WAVE" &&
           (container == "RIFF" || container == "RIFX" || container == "RF64" ||
            container == "BW64");
}

void read_wav_header(input& bytes, dataset& found)
{
    sound_file file(bytes, found.file);
    const std::string container = bytes.text(0, 4);
    const bool big_endian = container == "RIFX";
    found.format = wav_format(file.info(), big_endian, found.file);
    found.channels = (file.info().channels + 1) / 2;

    capture& first = found.captures.front();
    first.first_byte = file.first_byte();
    first.sample_rate = file.info().samplerate;
    chunk_list chunks;
    read_chunks(bytes, wav_magic_bytes, first.first_byte - 8, big_endian, chunks);

    const uint64_t size = bytes.size().value_or(0);
    const uint64_t there = size - first.first_byte;
    uint64_t claimed = number_in(bytes.text(first.first_byte - 4, 4), 0, 4, big_endian);
    if (container.substr(2) == "64" && claimed == UINT32_MAX) {
        claimed = number_in(chunks["ds64"], 8, 8);
    }
    if (claimed > there) {
        found.note("is shorter than its header says, and is read as far as it goes");
    } else if (!read_chunks(bytes, first.first_byte + claimed + claimed % 2, size, big_endian,
                            chunks) &&
               there - claimed > (claimed > 0 ? most_trailing_bytes : 0)) {
        found.note("has more samples than its header says, as when a recorder is killed, and is "
                   "read to its end");
        claimed = there;
    }
    read_auxi(chunks["auxi"], first);
    found.end_at(first.first_byte + std::min(claimed, there));
}

} // namespace gr::cldsp::files

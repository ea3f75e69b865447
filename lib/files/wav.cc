// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/wav.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

// Recorders break the format in ways that libsndfile does not follow: sizes that were never filled
// in or that wrapped at 4 GiB, and many data chunks in one file. So the chunks are walked here.

namespace gr::cldsp::files {

namespace {

constexpr uint64_t chunk_header_bytes = 8;
constexpr size_t most_chunks = 1000; //!< In a row, with no samples between them
constexpr uint64_t most_chunk_bytes = 16 << 10;
constexpr uint64_t size_wraps_at = uint64_t{ 1 } << 32;

//! So little after the last chunk is padding or a tag, whatever it looks like.
constexpr uint64_t most_trailing_bytes = 1024;

struct chunk {
    uint64_t end() const { return first_byte + size + size % 2; }

    std::string name;
    uint64_t first_byte; //!< Of its contents
    uint64_t size;       //!< As its header says
};

//! Chunks that follow each other.
struct chunk_chain {
    std::map<std::string, chunk> others; //!< The first of each name
    std::optional<chunk> data;           //!< The data chunk that the chain ends with, if it does
    uint64_t end;                        //!< Of the others
};

class riff_file
{
public:
    explicit riff_file(input& bytes)
        : d_bytes(bytes), d_size(bytes.size().value_or(0)), d_head(bytes.text(0, 8))
    {
    }

    uint64_t size() const { return d_size; }
    bool is_big_endian() const { return d_head[3] == 'X'; }
    bool has_long_sizes() const { return d_head[3] == '4'; }

    uint64_t number(const std::string& bytes, size_t at, size_t count) const
    {
        return integer_at(bytes, at, count, is_big_endian());
    }

    //! The start of a chunk's contents, or nothing if the chain lacks it.
    std::string contents(const chunk_chain& chain, const std::string& name) const
    {
        const auto found = chain.others.find(name);
        return found == chain.others.end()
                   ? ""
                   : d_bytes.text(found->second.first_byte,
                                  std::min(found->second.size, most_chunk_bytes));
    }

    //! Goes up to the next data chunk, for as long as the bytes look like chunks.
    chunk_chain chain_from(uint64_t position, bool padded) const
    {
        chunk_chain chain{ {}, {}, position };
        for (size_t count = 0; count < most_chunks; ++count) {
            auto next = chunk_at(chain.end);
            if (!next && padded) { // Some writers leave out the byte after a chunk of odd size.
                next = chunk_at(chain.end - 1);
            }
            if (!next || next->name == "data") {
                chain.data = next;
                break;
            }
            chain.others.emplace(next->name, *next);
            chain.end = next->end();
            padded = next->size % 2 > 0;
        }
        return chain;
    }

    chunk_chain chain_after(const chunk& data) const
    {
        return chain_from(data.end(), data.size % 2 > 0);
    }

    //! Quiet samples can look like one chunk's header, but not like chunks that end the file.
    bool is_believable(const chunk_chain& chain, const chunk& data) const
    {
        if (chain.others.empty() && !chain.data) {
            return d_size <= chain.end + (data.size > 0 ? most_trailing_bytes : 0);
        }
        return chain.data || d_size <= chain.end + most_trailing_bytes ||
               chain.end == chunk_header_bytes + number(d_head, 4, 4);
    }

private:
    std::optional<chunk> chunk_at(uint64_t position) const
    {
        const std::string head = d_bytes.text(position, chunk_header_bytes);
        const chunk found{ head.substr(0, 4), position + chunk_header_bytes, number(head, 4, 4) };
        const bool named = std::all_of(found.name.begin(), found.name.end(),
                                       [](char each) { return each >= ' ' && each <= '~'; });
        const bool fits = found.name == "data" || found.first_byte + found.size <= d_size;
        return head.size() == chunk_header_bytes && named && fits ? std::optional(found)
                                                                  : std::nullopt;
    }

    input& d_bytes;
    const uint64_t d_size;
    const std::string d_head;
};

void read_fmt(const riff_file& file, const std::string& fmt, dataset& found)
{
    constexpr uint64_t integers = 1;
    constexpr uint64_t floats = 3;
    constexpr uint64_t extensible = 0xfffe;
    const uint64_t tag = file.number(fmt, 0, 2);
    const uint64_t code = tag == extensible ? file.number(fmt, 24, 4) : tag;
    if (code != integers && code != floats) {
        refuse(found.file, "it is a WAV file of compressed sound, and not of plain samples");
    }
    const uint64_t channels = file.number(fmt, 2, 2);
    uint64_t bytes = (file.number(fmt, 14, 2) + 7) / 8;
    if (bytes == 3 && file.number(fmt, 12, 2) == 4 * channels) { // 24 bits at the top of 32
        bytes = 4;
    }
    const std::string kind = code == floats ? "f" : bytes == 1 ? "u" : "s";
    found.set_sound_format(kind + std::to_string(8 * bytes) + (file.is_big_endian() ? "_be" : ""),
                           channels);
    if (const uint64_t rate = file.number(fmt, 4, 4); rate > 0) {
        found.captures.front().sample_rate = double(rate);
    }
}

//! Appends the samples of the first data chunk and of all later ones. Returns the next chunks.
chunk_chain read_samples(const riff_file& file, chunk data, dataset& found)
{
    const uint64_t there = file.size() - data.first_byte;
    if (data.size > there) {
        found.note(shorter_than_header);
        found.append(data.first_byte, there);
        return {};
    }
    chunk_chain next = file.chain_after(data);
    if (!next.data) {
        // A size of 32 bits may have wrapped, so try the longest that the file can hold.
        data.size += (there - data.size) / size_wraps_at * size_wraps_at;
        next = file.chain_after(data);
    }
    if (!file.is_believable(next, data)) {
        found.note(longer_than_header);
        found.append(data.first_byte, there);
        return {};
    }
    found.append(data.first_byte, data.size);
    for (chunk_chain later = next; later.data;) { // A KiwiSDR writes one for each packet.
        data = *later.data;
        found.append(data.first_byte, std::min(data.size, file.size() - data.first_byte));
        later = file.chain_after(data);
        if (data.first_byte + data.size > file.size()) {
            found.note(shorter_than_header);
        } else if (!file.is_believable(later, data)) {
            refuse(found.file,
                   "it is damaged: no chunk starts at byte " + std::to_string(later.end));
        }
    }
    return next;
}

//! SDR Console's auxi chunk is XML, in UTF-16.
void read_xml_auxi(std::string auxi, capture& first)
{
    static const std::regex centre(R"(RadioCenterFreq="(\d{1,15}))");
    static const std::regex seconds(R"(UTCSeconds="(\d{1,15}))");
    auxi.erase(std::remove(auxi.begin(), auxi.end(), '\0'), auxi.end());
    std::smatch found;
    if (std::regex_search(auxi, found, centre)) {
        first.center_freq = double(std::stoll(found[1]));
    }
    if (std::regex_search(auxi, found, seconds)) {
        first.start_time = instant{ std::stoll(found[1]), 0 };
    }
}

//! SpectraVue's has Windows SYSTEMTIMEs for the start and the stop, the centre, and the A/D rate.
void read_binary_auxi(const std::string& auxi, const name_facts& name, bool closed, dataset& found)
{
    capture& first = found.captures.front();
    const auto word = [&](size_t index) { return int(integer_at(auxi, 2 * index, 2)); };
    const auto time =
        instant::of({ word(0), word(1), word(3), word(4), word(5), word(6) }, word(7) / 1e3);

    // SDRangel writes local time, and has no stop time even in a file that it has closed.
    const bool sdrangel = name.is_sdrangel || (closed && time && word(8) == 0 &&
                                               first.sample_rate == integer_at(auxi, 36, 4));
    if (!sdrangel) {
        first.start_time = time;
    } else if (!name.start_time) {
        found.note("has SDRangel's local time, which is left out as its time zone is not known");
    }

    // Only a name can tell of a centre that 32 bits do not hold.
    const auto centre = double(integer_at(auxi, 32, 4));
    const double named = name.centres.size() == 1 ? *name.centres.begin() : 0;
    if (centre > 0 && named < double(size_wraps_at)) {
        first.center_freq = centre;
        if (sdrangel && std::abs(named - centre) > 0.01 * centre) {
            found.note("has only 32 bits of SDRangel's tuning, so a multiple of 4294.967296 MHz "
                       "may be missing from its centre frequency");
        }
    }
}

} // namespace

void read_wav(input& bytes, const name_facts& name, dataset& found)
{
    const riff_file file(bytes);
    const chunk_chain before = file.chain_from(12, false);
    const std::string fmt = file.contents(before, "fmt ");
    if (fmt.size() < 16 || !before.data) {
        refuse(found.file, std::string("its WAV header cannot be read: it has no whole ") +
                               (fmt.size() < 16 ? "fmt" : "data") + " chunk before byte " +
                               std::to_string(before.end));
    }
    read_fmt(file, fmt, found);

    chunk data = *before.data;
    if (file.has_long_sizes() && data.size == UINT32_MAX) {
        data.size = file.number(file.contents(before, "ds64"), 8, 8);
    }
    const chunk_chain after = read_samples(file, data, found);

    const std::string auxi =
        file.contents(before.others.count("auxi") > 0 ? before : after, "auxi");
    if (auxi.find('<') <= 3 && integer_at(auxi, 2, 2) > 12) { // The second word is no month.
        read_xml_auxi(auxi, found.captures.front());
    } else {
        read_binary_auxi(auxi, name, data.size > 0, found);
    }
}

} // namespace gr::cldsp::files

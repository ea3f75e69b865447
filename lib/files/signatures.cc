// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/signatures.h"

#include "files/dada.h"
#include "files/meta_sink.h"
#include "files/recorder_names.h"

#include <zlib.h>

#include <algorithm>

namespace gr::cldsp::files {

namespace {

using namespace std::string_view_literals;

struct signature {
    std::string_view bytes; //!< A question mark stands for any byte.
    container kind;
    const char* name;
    size_t offset = 0;

    bool matches(std::string_view head) const
    {
        return head.size() >= offset + bytes.size() &&
               std::equal(bytes.begin(), bytes.end(), head.begin() + offset,
                          [](char wanted, char found) { return wanted == '?' || wanted == found; });
    }
};

const std::vector<signature> signatures{
    { "RIFF????WAVE", container::wav, "a WAV file" },
    { "RIFX????WAVE", container::wav, "a WAV file" },
    { "RF64????WAVE", container::wav, "a WAV file" },
    { "BW64????WAVE", container::wav, "a WAV file" },
    { "fLaC?\0\0\x22"sv, container::flac, "a FLAC file" },
    { "\x1f\x8b\x08", container::compressed, "gzip" },
    { "\3757zXZ", container::compressed, "xz" },
    { "\x28\xb5\x2f\xfd", container::compressed, "zstd" },
    { "\x04\x22\x4d\x18", container::compressed, "lz4" },
    { "BZh?1AY&SY", container::compressed, "bzip2" },
    { "PK\x03\x04", container::compressed, "zip" },
    { "7z\xbc\xaf\x27\x1c", container::compressed, "7-Zip" },
    { "BLUEIEEE", container::foreign, "a Midas BLUE file" },
    { "BLUEEEEI", container::foreign, "a Midas BLUE file" },
    { "\x89HDF\r\n\x1a\n", container::foreign, "an HDF5 file" },
    { "MATLAB ?.? MAT", container::foreign, "a MATLAB file" },
    { "\x93NUMPY", container::foreign, "a NumPy file" },
    { "SIMPLE  =", container::foreign, "a FITS file" },
    { "HEADER_START", container::foreign, "a SIGPROC filterbank file", 4 },
    { "\xed\xde\xad\xab", container::foreign, "a Mark 5B file" },
    { "riff\x2e\x91\xcf\x11", container::foreign, "a Wave64 file" },
    { "FORM????AIF", container::foreign, "an AIFF file" },
    { "OggS\0"sv, container::foreign, "an Ogg file" },
    { "ustar", container::foreign, "a tar archive whose name does not end in .sigmf or .tar", 257 },
};

//! GUPPI's header is a row of FITS cards, in no fixed order: 80 characters with "=" as the ninth.
bool starts_as_guppi(std::string_view head)
{
    constexpr size_t card = 80;
    const std::string_view cards = head.substr(0, 2 * card);
    return cards.size() == 2 * card && cards[8] == '=' && cards[card + 8] == '=' &&
           std::all_of(cards.begin(), cards.end(),
                       [](char each) { return each >= ' ' && each <= '~'; }) &&
           cards.find("  ") != std::string_view::npos;
}

//! VDIF has no signature, but its frames have headers that differ only in their time and thread.
bool starts_as_vdif(std::string_view head)
{
    const size_t frame = 8 * integer_at(head, 8, 3);
    if (frame <= 32 || head.size() < 2 * frame + 16) {
        return false;
    }
    const auto follows = [&](size_t at) {
        const auto step = [&](size_t offset, size_t bytes) {
            return int64_t(integer_at(head, at + offset, bytes)) -
                   int64_t(integer_at(head, at - frame + offset, bytes));
        };
        const int64_t seconds = step(0, 3);
        const int64_t frames = step(4, 3);
        const int64_t threads = step(14, 2);
        const bool same_stream = step(7, 7) == 0; // The epoch, frame size, version and station
        return same_stream &&
               ((seconds == 0 && frames == 1) || (seconds == 0 && frames == 0 && threads != 0) ||
                (seconds == 1 && integer_at(head, at + 4, 3) == 0));
    };
    return follows(frame) && follows(2 * frame);
}

//! SDRangel's own format has a header of 28 bytes, and then their CRC.
bool starts_as_sdriq(std::string_view head)
{
    const uint64_t bits = integer_at(head, 20, 4);
    return head.size() >= 32 && (bits == 16 || bits == 24) &&
           crc32(0, reinterpret_cast<const Bytef*>(head.data()), 28) == integer_at(head, 28, 4);
}

} // namespace

file_type type_of(std::string_view head, const std::filesystem::path& path)
{
    for (const signature& each : signatures) {
        if (each.matches(head)) {
            return { each.kind, each.name };
        }
    }
    if (starts_as_meta_header(head)) {
        return { container::meta_sink, "a File Meta Sink recording" };
    }
    if (starts_as_dada(head)) {
        return { container::dada, "a DADA file" };
    }
    if (starts_as_guppi(head)) {
        return { container::foreign, "a GUPPI raw file" };
    }
    if (starts_as_vdif(head) || suffix_of(path) == ".vdif") {
        return { container::foreign, "a VDIF file" };
    }
    if (starts_as_sdriq(head)) {
        return { container::foreign, "an SDRangel .sdriq file" };
    }
    return { container::raw, "a raw file" };
}

} // namespace gr::cldsp::files

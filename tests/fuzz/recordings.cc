// SPDX-License-Identifier: GPL-3.0-or-later
// A libFuzzer target for every parser of recordings. `./bootstrap fuzz` builds and runs it.
//
// An input is a few files, each a name, a line break and the contents, with `separator` between
// them. The first is opened. It may be refused, but what is described must then hold together.

#include "files/recording.h"

#include <gnuradio/cldsp/recording_info.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <iostream>

namespace {

namespace fs = std::filesystem;
using namespace gr::cldsp;

constexpr std::string_view separator = "\n--next file--\n";

class scratch_folder
{
public:
    scratch_folder() : d_path((fs::temp_directory_path() / "cldsp-fuzz-XXXXXX").native())
    {
        if (mkdtemp(d_path.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), d_path);
        }
    }
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder()
    {
        std::error_code ignored;
        fs::remove_all(d_path, ignored);
    }

    fs::path write(std::string_view file) const
    {
        const size_t line = std::min(file.find('\n'), file.size());
        std::string name(file.substr(0, std::min<size_t>(line, NAME_MAX)));
        std::replace_if(
            name.begin(), name.end(), [](char each) { return each == '/' || each == 0; }, '_');
        fs::path path = fs::path(d_path) / name;
        std::ofstream(path, std::ios::binary) << file.substr(std::min(line + 1, file.size()));
        return path;
    }

private:
    std::string d_path;
};

void require(bool holds, const char* rule)
{
    if (!holds) {
        std::cerr << "Broken: " << rule << "\n";
        std::abort();
    }
}

void check(const files::dataset& found)
{
    if (!found.length || found.length == 0) {
        return;
    }
    const auto out_of_order = [](const auto& a, const auto& b) {
        return a.first_sample >= b.first_sample;
    };
    const auto& segments = found.segments;
    const auto& captures = found.captures;
    require(
        segments.at(0).first_sample == 0 && captures.at(0).first_sample == 0 &&
            std::adjacent_find(segments.begin(), segments.end(), out_of_order) == segments.end() &&
            std::adjacent_find(captures.begin(), captures.end(), out_of_order) == captures.end(),
        "segments and captures start at 0 and rise");
    require(captures.back().first_sample < found.length, "no capture is empty");

    const std::unique_ptr<files::input> bytes = found.open();
    std::string frame(found.frame_bytes(), '\0');
    for (size_t i = 0; i < segments.size(); ++i) {
        const uint64_t end = i + 1 < segments.size() ? segments[i + 1].first_sample : *found.length;
        if (const uint64_t count = std::min<uint64_t>(end - segments[i].first_sample, 10000)) {
            const uint64_t last = segments[i].first_byte + (count - 1) * frame.size();
            const auto got = bytes->read(frame.data(), last, frame.size());
            require(found.decoder || got == frame.size(), "a segment lies within its file");
        }
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const scratch_folder folder;
    std::optional<fs::path> first;
    for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
        const size_t end = std::min(rest.find(separator), rest.size());
        const fs::path path = folder.write(rest.substr(0, end));
        first = first.value_or(path);
        rest.remove_prefix(std::min(end + separator.size(), rest.size()));
    }
    try {
        const fs::path path = first.value_or("");
        const std::string format = size % 8 == 0 ? "cs16" : "";
        for (const files::dataset& each : files::find_datasets(path, format)) {
            check(each);
        }
        describe_recording(path, format);
    } catch (const std::invalid_argument&) { // Any other exception is a finding.
        return 0;
    }
    return 0;
}

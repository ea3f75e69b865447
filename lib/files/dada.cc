// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/dada.h"

#include "opencl/text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace gr::cldsp::files {

namespace {

constexpr size_t usual_dada_bytes = 4096;
constexpr size_t most_dada_bytes = 1 << 20;

//! Lines of a key, a value and perhaps a comment, which end at the first byte that is not text.
class dada_header
{
public:
    explicit dada_header(std::string_view bytes, std::filesystem::path path = {})
        : d_path(std::move(path))
    {
        const auto* const end = std::find_if(bytes.begin(), bytes.end(), [](char each) {
            return uint8_t(each) < ' ' && each != '\t' && each != '\r' && each != '\n';
        });
        std::istringstream lines(std::string(bytes.begin(), end));
        for (std::string line; std::getline(lines, line);) {
            std::istringstream words(line.substr(0, line.find('#')));
            if (std::string key, value; words >> key >> value) {
                d_values.emplace(key, opencl::normalised(value));
            }
        }
    }

    //! In lower case. Empty if the key is missing or "unset".
    std::string text(const std::string& key) const
    {
        const auto found = d_values.find(key);
        return found != d_values.end() && found->second != "unset" ? found->second : "";
    }

    std::optional<double> number(const std::string& key) const
    {
        const auto value = plain_number(text(key));
        if (!value && !text(key).empty()) {
            refuse_value(key, "a number");
        }
        return value;
    }

    uint64_t count(const std::string& key, uint64_t usual, uint64_t least, uint64_t most) const
    {
        const double value = number(key).value_or(double(usual));
        if (value < double(least) || value > double(most) || value != std::floor(value)) {
            refuse_value(key, "a whole number from " + std::to_string(least) + " to " +
                                  std::to_string(most));
        }
        return uint64_t(value);
    }

    [[noreturn]] void refuse_value(const std::string& key, const std::string& rule) const
    {
        refuse(d_path, "its DADA header's " + key + " is \"" + shown(text(key)) +
                           "\", but must be " + rule);
    }

private:
    std::filesystem::path d_path;
    std::map<std::string, std::string> d_values;
};

ops::packing dada_format(const dada_header& header)
{
    static const std::map<std::string, std::string> numbers{
        { "8", "s8" }, { "16", "s16" }, { "32", "f32" }, { "-32", "f32" }
    };
    if (numbers.count(header.text("NBIT")) == 0) {
        header.refuse_value("NBIT", "8, 16 or 32");
    }
    for (const char* const own_layout : { "caspsr", "medusa", "mkbf" }) {
        if (header.text("INSTRUMENT") == own_layout) {
            header.refuse_value("INSTRUMENT", "one that stores its samples in the order of time");
        }
    }
    if (const std::string order = header.text("ORDER"); !order.empty() && order[0] != 't') {
        header.refuse_value("ORDER", "one that starts with time, such as TFP");
    }
    const bool complex = header.count("NDIM", 1, 1, 2) == 2;
    ops::packing format =
        ops::packing::named((complex ? "c" : "r") + numbers.at(header.text("NBIT"))).value();
    format.conjugated = complex && header.number("BW") < 0;
    return format;
}

std::optional<instant> observation_start(const dada_header& header)
{
    if (const auto time = instant::of(header.text("UTC_START"))) {
        return time->after(header.number("PICOSECONDS").value_or(0) * 1e-12);
    }
    constexpr double mjd_of_1970 = 40587;
    const auto days = header.number("MJD_START");
    return days ? std::optional(instant{ 0, 0 }.after((*days - mjd_of_1970) * 86400))
                : std::nullopt;
}

capture dada_capture(const dada_header& header, dataset& found)
{
    capture facts;
    if (const double microseconds = header.number("TSAMP").value_or(0); microseconds > 1e-9) {
        facts.sample_rate = 1e6 / microseconds;
    }
    const double passed = header.number("OBS_OFFSET").value_or(0) / double(found.frame_bytes());
    if (const auto start = observation_start(header); start && (facts.sample_rate || passed == 0)) {
        facts.start_time = start->after(passed / facts.sample_rate.value_or(1));
    }
    if (const auto middle = header.number("FREQ")) {
        const double width = header.number("BW").value_or(0);
        if (header.number("NCHAN") > 1) {
            found.note("has several frequency channels, and so no single centre frequency");
        } else if (found.format.value().complex) {
            facts.center_freq = 1e6 * *middle;
        } else if (width > 0) { // Real samples have zero frequency at the band's edge.
            facts.center_freq = 1e6 * (*middle - width / 2);
        } else {
            found.note("has real samples that may be a lower sideband, and so no centre frequency");
        }
    }
    return facts;
}

} // namespace

bool starts_as_dada(std::string_view head)
{
    const dada_header header(head.substr(0, usual_dada_bytes));
    return header.text("HEADER") == "dada" || !header.text("HDR_SIZE").empty() ||
           !header.text("HDR_VERSION").empty();
}

void read_dada(input& bytes, dataset& found)
{
    const uint64_t size = bytes.size().value_or(0);
    for (uint64_t position = 0; position < size;) { // Files may have been joined, with headers.
        const uint64_t header_bytes =
            dada_header(bytes.text(position, usual_dada_bytes), found.file)
                .count("HDR_SIZE", usual_dada_bytes, 1, most_dada_bytes);
        const dada_header header(bytes.text(position, header_bytes), found.file);
        const ops::packing format = dada_format(header);
        const size_t polarisations = header.count("NPOL", 1, 1, 4);
        const size_t channels =
            polarisations * header.count("NCHAN", 1, 1, most_file_channels / polarisations);
        if (position > 0 &&
            (format.name() != found.format.value().name() || channels != found.channels ||
             format.conjugated != found.format.value().conjugated)) {
            refuse(found.file, "its sample format changes at byte " + std::to_string(position));
        }
        found.format = format;
        found.channels = channels;

        const uint64_t first = std::min(position + header_bytes, size);
        const uint64_t end = first + header.count("FILE_SIZE", 0, 0, uint64_t{ 1 } << 62);
        position = starts_as_dada(bytes.text(end, usual_dada_bytes)) ? end : size;
        if (!found.length || position - first >= found.frame_bytes()) {
            found.begin_capture(dada_capture(header, found));
            found.append(first, position - first);
        }
    }
}

} // namespace gr::cldsp::files

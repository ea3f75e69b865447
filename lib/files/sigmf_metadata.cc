// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/sigmf_metadata.h"

#include "opencl/text.h"

#include <cmath>
#include <set>

namespace gr::cldsp::files {

namespace {

constexpr int deepest_nesting = 100;

template <class Json>
const Json& field_of(const Json& fields, const char* key)
{
    static const Json absent;
    return fields.contains(key) ? fields[key] : absent;
}

//! These extensions change nothing in how samples are stored, or nothing that is not handled here.
bool is_known_extension(const std::string& name)
{
    static const std::set<std::string> known{ "adsb",    "antenna",  "capture_details",
                                              "scos",    "sdrangel", "signal",
                                              "spatial", "wifi",     "traceability" };
    return known.count(name) > 0 || name.rfind("ntia-", 0) == 0;
}

} // namespace

sigmf_metadata::sigmf_metadata(std::filesystem::path name, const std::string& text)
    : d_name(std::move(name)), d_text(opencl::as_utf8(text))
{
    make_text_strict();
    try {
        d_document = json::parse(d_text);
    } catch (const json::exception& error) {
        refuse("it is not valid JSON: " +
               opencl::as_utf8(std::string(error.what()).substr(0, 300)));
    }
}

//! Drops a byte order mark, puts null for Python's NaN and Infinity, and limits the nesting.
void sigmf_metadata::make_text_strict()
{
    const auto is_at = [this](size_t at, std::string_view word) {
        return d_text.compare(at, word.size(), word) == 0;
    };
    std::string strict;
    size_t copied = is_at(0, "\xef\xbb\xbf") ? 3 : 0;
    bool quoted = false;
    int depth = 0;
    for (size_t at = 0; at < d_text.size(); ++at) {
        const char letter = d_text[at];
        if (quoted || letter == '"') {
            quoted = quoted != (letter == '"');
            at += letter == '\\' ? 1 : 0;
        } else if (letter == ']' || letter == '}') {
            --depth;
        } else if ((letter == '[' || letter == '{') && ++depth > deepest_nesting) {
            refuse("it is nested more than " + std::to_string(deepest_nesting) + " deep");
        } else if (letter == 'N' || letter == 'I' || letter == '-') {
            for (const std::string_view word : { "NaN", "Infinity", "-Infinity" }) {
                if (at >= copied && is_at(at, word)) {
                    strict.append(d_text, copied, at - copied).append("null");
                    copied = at + word.size();
                }
            }
        }
    }
    if (copied > 0) {
        d_text = std::move(strict.append(d_text, copied));
    }
}

auto sigmf_metadata::section(const char* key) const -> const json&
{
    const json& found = field_of(d_document, key);
    if (!found.is_object()) {
        refuse("it has no \"" + std::string(key) + "\" object, so it is not SigMF metadata");
    }
    return found;
}

std::optional<double> sigmf_metadata::number(const json& fields, const char* key) const
{
    const json& value = field_of(fields, key);
    const auto found = value.is_number()   ? value.get<double>()
                       : value.is_string() ? plain_number(value.get<std::string>())
                                           : std::nullopt;
    if (!found && !value.is_null()) {
        refuse(key + (" is " + value.dump()) + ", but must be a plain number");
    }
    return found;
}

std::optional<uint64_t> sigmf_metadata::count(const json& fields, const char* key) const
{
    const json& value = field_of(fields, key);
    const auto found = number(fields, key);
    if (found && (*found < 0 || *found >= 0x1p62 || *found != std::floor(*found))) {
        refuse(key + (" is " + value.dump()) + ", but must be a count");
    }
    return value.is_number_integer() ? value.get<uint64_t>() : std::optional<uint64_t>(found);
}

void sigmf_metadata::require_known_extensions(const json& fields) const
{
    for (const json& each : field_of(fields, "core:extensions")) {
        const json& name = field_of(each, "name");
        if (field_of(each, "optional") == false &&
            !(name.is_string() && is_known_extension(name.get<std::string>()))) {
            refuse("it cannot be read without the extension " + name.dump() +
                   ", which gr-cldsp lacks");
        }
    }
}

std::vector<std::string> sigmf_metadata::streams() const
{
    require_known_extensions(section("collection"));
    std::vector<std::string> names;
    for (const json& each : field_of(section("collection"), "core:streams")) {
        const json& name = each.is_array() && !each.empty() ? each[0] : field_of(each, "name");
        if (!name.is_string()) {
            refuse("an entry of core:streams is " + each.dump() + ", which names no recording");
        }
        names.push_back(name);
    }
    if (names.empty()) {
        refuse("its core:streams lists no recording");
    }
    return names;
}

std::string sigmf_metadata::dataset_name() const
{
    const json& name = field_of(section("global"), "core:dataset");
    return name.is_string() ? name.get<std::string>() : "";
}

bool sigmf_metadata::stands_alone() const
{
    return field_of(section("global"), "core:metadata_only") == true;
}

ops::packing sigmf_metadata::datatype() const
{
    const json& name = field_of(section("global"), "core:datatype");
    auto format = ops::packing::named(name.is_string() ? name.get<std::string>() : "");
    if (!format) {
        refuse("core:datatype is " + name.dump() + ", which is not one of SigMF's");
    }
    // SDRangel's numbers of 32 bits have 24 in their lower end, whatever its rx_bits says.
    if (format->name() == "cs32" && number(section("global"), "sdrangel:rx_bits")) {
        format->full_scale = 1 << 23;
    }
    return *format;
}

capture sigmf_metadata::facts_of(const json& fields) const
{
    if (!fields.is_object()) {
        refuse("\"captures\" must be a list of objects");
    }
    capture facts;
    facts.sample_rate = number(fields, "sdrangel:sample_rate");
    if (facts.sample_rate.value_or(0) <= 0) {
        facts.sample_rate = number(section("global"), "core:sample_rate");
    }
    facts.center_freq = number(fields, "core:frequency");
    if (const json& time = field_of(fields, "core:datetime"); time.is_string()) {
        facts.start_time = instant::of(time.get<std::string>());
    }
    return facts;
}

void sigmf_metadata::add_captures(dataset& found, uint64_t end) const
{
    const json& listed = field_of(d_document, "captures");
    const json whole_file = json::array({ json::object() });
    uint64_t offset = count(section("global"), "core:offset").value_or(0);
    uint64_t header_bytes = found.segments.front().first_byte;
    std::vector<uint64_t> first_bytes; // Of each capture
    std::optional<int64_t> lost;       // So far
    found.captures.clear();
    for (const json& fields : listed.empty() ? whole_file : listed) {
        capture next = facts_of(fields);
        const uint64_t start = count(fields, "core:sample_start").value_or(0);
        // Writers disagree on whether their indices include the offset.
        offset = found.captures.empty() && start < offset ? 0 : offset;
        next.first_sample = start - std::min(start, offset);
        header_bytes += count(fields, "core:header_bytes").value_or(0);
        const auto index = count(fields, "core:global_index");
        const int64_t lost_by_now = index ? int64_t(*index) - int64_t(start) : lost.value_or(0);
        next.lost_samples = lost_by_now - lost.value_or(lost_by_now);
        lost = lost_by_now;
        next.global_index = index;

        const capture before = found.captures.empty() ? next : found.captures.back();
        if (next.first_sample < before.first_sample) {
            refuse("its captures are not in the order of their core:sample_start");
        }
        next.center_freq = next.center_freq ? next.center_freq : before.center_freq;
        const double rate = before.sample_rate.value_or(0);
        if (found.captures.empty()) { // Whatever comes before it counts as a part of it.
            next.first_sample = 0;
            next.start_time = next.start_time && rate > 0
                                  ? next.start_time->after(-double(before.first_sample) / rate)
                                  : next.start_time;
        } else if (header_bytes >= end ||
                   next.first_sample >= (end - header_bytes) / found.frame_bytes()) {
            found.note("ends before one of its captures starts, and is read as far as it goes");
            break;
        } else if (!next.start_time && before.start_time && index && rate > 0) {
            const double passed =
                double(next.first_sample - before.first_sample) + double(next.lost_samples);
            next.start_time = before.start_time->after(passed / rate);
        }
        if (!found.captures.empty() && next.first_sample == before.first_sample) {
            next.lost_samples += before.lost_samples;
            found.captures.pop_back();
            first_bytes.pop_back();
        }
        found.captures.push_back(next);
        first_bytes.push_back(header_bytes + next.first_sample * found.frame_bytes());
    }
    for (size_t i = 0; i + 1 < first_bytes.size(); ++i) {
        const uint64_t samples =
            found.captures[i + 1].first_sample - found.captures[i].first_sample;
        found.append(first_bytes[i], samples * found.frame_bytes());
    }
    found.append(first_bytes.back(), end - std::min(end, first_bytes.back()));
}

void sigmf_metadata::describe(dataset& found, uint64_t end,
                              const std::optional<ops::packing>& asked) const
{
    const json& global = section("global");
    require_known_extensions(global);
    found.format = asked ? *asked : datatype();
    found.channels = count(global, "core:num_channels").value_or(1);
    if (found.channels < 1 || found.channels > most_file_channels) {
        refuse("core:num_channels is " + std::to_string(found.channels) +
               ", but must be from 1 to " + std::to_string(most_file_channels));
    }
    end -= std::min(end, count(global, "core:trailing_bytes").value_or(0));
    add_captures(found, end);
    found.metadata = d_text;
    found.note_gaps("core:global_index");
}

} // namespace gr::cldsp::files

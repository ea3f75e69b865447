// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/sigmf_metadata.h"

#include "opencl/text.h"

#include <regex>
#include <sstream>

namespace gr::cldsp::files {

namespace {

constexpr int64_t most_file_channels = 1000;
constexpr int deepest_nesting = 100;

template <class Json>
const Json& field_of(const Json& fields, const char* key)
{
    static const Json absent;
    return fields.contains(key) ? fields[key] : absent;
}

std::optional<double> plain_number(const std::string& digits)
{
    std::istringstream text(opencl::normalised(digits));
    text.imbue(std::locale::classic());
    double value = 0;
    return text >> value && text.eof() ? std::optional(value) : std::nullopt;
}

std::optional<instant> iso_time(const std::string& text)
{
    static const std::regex form(R"((\d{4})-?(\d\d)-?(\d\d)[t ](\d\d):?(\d\d):?(\d\d)(\.\d+)?)"
                                 R"((?:([-+]\d\d):?(\d\d))?z?)");
    const std::string lower = opencl::normalised(text.substr(0, 100));
    std::smatch found;
    if (!std::regex_match(lower, found, form)) {
        return {};
    }
    const auto part = [&](size_t index) {
        return found[index].matched ? std::stoi(found[index]) : 0;
    };
    const int ahead = 3600 * part(8) + (found.str(8)[0] == '-' ? -60 : 60) * part(9);
    const auto time = instant::of({ part(1), part(2), part(3), part(4), part(5), part(6) },
                                  plain_number("0" + found.str(7)).value_or(0));
    return time ? std::optional(time->after(-ahead)) : std::nullopt;
}

} // namespace

sigmf_metadata::sigmf_metadata(std::filesystem::path name, const std::string& text)
    : d_name(std::move(name))
{
    std::string decoded = opencl::as_utf8(text);
    if (decoded.find("NaN") != std::string::npos || decoded.find("Infinity") != std::string::npos) {
        // Python writes these, though they are not JSON.
        static const std::regex no_number(R"((": ?)-?(?:NaN|Infinity)(?=[,}\r\n ]))");
        decoded = std::regex_replace(decoded, no_number, "$1null");
    }
    try {
        d_document = json::parse(decoded, [this](int depth, json::parse_event_t, json&) {
            if (depth > deepest_nesting) {
                refuse("it is nested more than " + std::to_string(deepest_nesting) + " deep");
            }
            return true;
        });
    } catch (const json::exception& error) {
        refuse("it is not valid JSON: " + opencl::as_utf8(error.what()));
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
        if (field_of(each, "optional") == false && field_of(each, "name") != "sdrangel") {
            refuse("it cannot be read without the extension " + field_of(each, "name").dump() +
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
    // SDRangel's numbers of 24 bits lie in the lower end of 32.
    if (format->name() == "cs32" && number(section("global"), "sdrangel:rx_bits") == 24) {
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
        facts.start_time = iso_time(time);
    }
    return facts;
}

void sigmf_metadata::add_captures(dataset& found, uint64_t end) const
{
    const json& listed = field_of(d_document, "captures");
    const json all = listed.empty() ? json::array({ json::object() }) : listed;
    uint64_t offset = count(section("global"), "core:offset").value_or(0);
    uint64_t header_bytes = found.captures.front().first_byte;
    std::optional<int64_t> lost; // So far
    found.captures.clear();
    for (const json& fields : all) {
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
            return;
        } else if (!next.start_time && before.start_time && index && rate > 0) {
            const auto passed =
                int64_t(next.first_sample - before.first_sample) + next.lost_samples;
            next.start_time = before.start_time->after(double(passed) / rate);
        }
        next.first_byte = header_bytes + next.first_sample * found.frame_bytes();
        if (!found.captures.empty() && next.first_sample == before.first_sample) {
            next.lost_samples += before.lost_samples;
            found.captures.pop_back();
        }
        found.captures.push_back(next);
    }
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
    found.end_at(end);
    found.metadata = d_document.dump();

    const auto is_gap = [](const capture& each) { return each.lost_samples != 0; };
    const auto gap = std::find_if(found.captures.begin(), found.captures.end(), is_gap);
    if (const auto gaps = std::count_if(gap, found.captures.end(), is_gap); gaps > 0) {
        found.note("has a gap in core:global_index: " + std::to_string(gap->lost_samples) +
                   " samples were lost before sample " + std::to_string(gap->first_sample) +
                   (gaps > 1 ? ", and more at " + std::to_string(gaps - 1) + " later places" : "") +
                   ". A delay that is measured after a gap is false.");
    }
}

} // namespace gr::cldsp::files

// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/visibility_writer.h"

#include "ops/numbers.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <filesystem>

namespace gr::cldsp::files {

namespace fs = std::filesystem;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "The format is little-endian.");

namespace {

constexpr const char* times_suffix = ".times";
constexpr const char* counts_suffix = ".counts";

void remove_logs(const std::string& data_path)
{
    fs::remove(data_path + times_suffix);
    fs::remove(data_path + counts_suffix);
}

std::string sidecar_path(const std::string& data_path) { return data_path + ".json"; }

bool has_sidecar(const std::string& data_path) { return fs::exists(sidecar_path(data_path)); }

bool holds_data(const std::string& path)
{
    return fs::is_regular_file(path) && fs::file_size(path) > 0;
}

//! Throws now for any problem that would otherwise stop the recording at its first integration.
void require_writable(const std::string& path)
{
    const fs::path folder = "." / fs::path(path).parent_path();
    if (access(folder.c_str(), W_OK) != 0 ||
        (fs::exists(path) && access(path.c_str(), W_OK) != 0)) {
        throw std::system_error(errno, std::generic_category(), "cannot create " + path);
    }
}

std::string numbered(const std::string& base, size_t part)
{
    const std::string digits = std::to_string(part);
    return base + "_" + std::string(3 - std::min<size_t>(digits.size(), 3), '0') + digits;
}

bool ends_as_a_part(const std::string& path)
{
    const size_t last = path.find_last_not_of("0123456789");
    return last != std::string::npos && last + 4 == path.size() && path[last] == '_';
}

//! The number that integration `index` has if nothing broke the sequence since the last break.
sequence_number expected(const sequence_breaks& breaks, uint64_t index, uint64_t integration)
{
    if (breaks.empty()) {
        return {};
    }
    const auto& [since, number] = *breaks.rbegin();
    return number ? sequence_number(*number + (index - since) * integration) : std::nullopt;
}

} // namespace

visibility_writer::visibility_writer(std::string base, visibility_info info,
                                     double rollover_size_mb, earlier found)
    : d_base(std::move(base)),
      d_info(std::move(info)),
      d_rollover_bytes(1e6 * ops::finite("rollover_size_mb", rollover_size_mb)),
      d_earlier(found)
{
    if (!fs::path(d_base).has_filename() || d_base.find('\0') != std::string::npos) {
        throw std::invalid_argument("file_base is \"" + d_base + "\", but must name a file");
    }
    check(d_info);
    const std::vector<std::string> paths = earlier_files();
    for (const std::string& path : paths) {
        require_free(path);
    }
    if (std::any_of(paths.begin(), paths.end(), holds_data)) {
        require_writable(path_of(1));
    } else {
        replace_earlier_recording();
    }
}

void visibility_writer::write(const void* data, size_t channels, const integration_facts& facts)
{
    ops::count_in_range("the number of channels to write", channels, 1, channels_wanted());
    if (d_channels == 0) {
        begin_integration(facts.sequence, facts.sequence_step);
        if (facts.time || facts.seconds || facts.center_freq) {
            const long double time = facts.time.value_or(NAN);
            const std::array<double, 4> values{ double(std::floor(time)),
                                                double(time - std::floor(time)),
                                                facts.seconds.value_or(NAN),
                                                facts.center_freq.value_or(NAN) };
            record(d_times, times_suffix, values.data(), sizeof(values));
        }
        if (facts.counts.size() * sizeof(std::complex<float>) == channel_bytes(d_info)) {
            record(d_counts, counts_suffix, facts.counts.data(),
                   facts.counts.size() * sizeof(float));
        }
    }
    d_file->append(data, channels * channel_bytes(d_info));
    d_channels += channels;
    if (channels_wanted() == 0) {
        d_channels = 0;
        ++d_in_file;
        ++d_total;
        for (log* const each : { &d_times, &d_counts }) {
            each->finished_bytes = each->file ? each->file->size() : 0;
        }
    }
}

void visibility_writer::record(log& where, const char* suffix, const void* values, size_t bytes)
{
    if (!where.file) {
        where.file = std::make_unique<output_file>(d_file->path() + suffix);
    }
    where.file->append(&d_in_file, sizeof(d_in_file));
    where.file->append(values, bytes);
}

void visibility_writer::label_channels(std::vector<double> frequencies)
{
    if (d_total == 0) {
        d_learned.frequencies = std::move(frequencies);
        update_labels();
    }
}

void visibility_writer::label_integration(int64_t spectra)
{
    if (d_total == 0) {
        d_info.integration = spectra;
        update_labels();
    }
}

void visibility_writer::update_labels() const
{
    if (d_file) {
        replace_file(sidecar_path(d_file->path()), sidecar_text(d_info, d_breaks, d_learned));
    }
}

void visibility_writer::drop_unfinished()
{
    if (!d_file) {
        return;
    }
    d_channels = 0;
    d_file->cut_to(finished_bytes());
    for (const log* const each : { &d_times, &d_counts }) {
        if (each->file) {
            each->file->cut_to(each->finished_bytes);
        }
    }
}

std::string visibility_writer::path_of(size_t part) const
{
    return d_rollover_bytes > 0 ? numbered(d_base, part) : d_base;
}

std::vector<std::string> visibility_writer::earlier_files() const
{
    // Other files of this name must be removed too, or they would be read as part of the new
    // recording.
    const bool rolling = d_rollover_bytes > 0;
    const bool either_kind = d_earlier != earlier::replace_own_kind;
    std::vector<std::string> paths{ path_of(1) };
    if (rolling && either_kind && has_sidecar(d_base)) {
        paths.push_back(d_base);
    }
    if (rolling || either_kind) {
        for (size_t part = rolling ? 2 : 1; has_sidecar(numbered(d_base, part)); ++part) {
            paths.push_back(numbered(d_base, part));
        }
    }
    return paths;
}

void visibility_writer::replace_earlier_recording()
{
    for (const std::string& path : earlier_files()) {
        if (path != path_of(1)) {
            fs::remove(path);
            fs::remove(sidecar_path(path));
            remove_logs(path);
        }
    }
    open_next();
}

void visibility_writer::require_free(const std::string& path) const
{
    if (d_earlier == earlier::keep && holds_data(path)) {
        throw std::runtime_error(path + " exists already; choose another name, or set overwrite");
    }
}

void visibility_writer::open_next()
{
    require_free(path_of(d_part + 1));
    auto next = std::make_unique<output_file>(path_of(d_part + 1));
    if (d_part > 0 || (d_rollover_bytes <= 0 && ends_as_a_part(d_base))) {
        d_learned.integrations_before = d_total;
    }
    replace_file(sidecar_path(next->path()), sidecar_text(d_info, {}, d_learned));
    remove_logs(next->path());
    d_times = {};
    d_counts = {};
    d_file = std::move(next);
    ++d_part;
    d_breaks.clear();
    d_in_file = 0;
}

void visibility_writer::begin_integration(sequence_number sequence, uint64_t sequence_step)
{
    if (!d_file) {
        replace_earlier_recording();
    } else if (d_rollover_bytes > 0 && static_cast<double>(finished_bytes()) >= d_rollover_bytes) {
        open_next();
    }
    // The sidecar is written first, so that it always describes all of the data.
    if (d_breaks.empty()) {
        d_learned.sequence_step = sequence ? sequence_step : 0;
    }
    const uint64_t step =
        d_learned.sequence_step > 0 ? d_learned.sequence_step : d_info.integration;
    if (sequence != expected(d_breaks, d_in_file, step)) {
        sequence_breaks breaks = d_breaks;
        breaks[d_in_file] = sequence;
        replace_file(sidecar_path(d_file->path()), sidecar_text(d_info, breaks, d_learned));
        d_breaks = std::move(breaks);
    }
}

uint64_t visibility_writer::finished_bytes() const
{
    return d_in_file * d_info.num_channels * channel_bytes(d_info);
}

} // namespace gr::cldsp::files

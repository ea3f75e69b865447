// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/visibility_writer.h"

#include "ops/numbers.h"

#include <filesystem>

namespace gr::cldsp::files {

namespace fs = std::filesystem;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "The format is little-endian.");

namespace {

std::string side_path(const std::string& data_path) { return data_path + ".json"; }

bool has_side_file(const std::string& data_path) { return fs::exists(side_path(data_path)); }

std::string numbered(const std::string& base, size_t part)
{
    const std::string digits = std::to_string(part);
    return base + "_" + std::string(3 - std::min<size_t>(digits.size(), 3), '0') + digits;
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
    remove_earlier_recording();
    open_next();
}

void visibility_writer::write(const void* data, size_t channels, sequence_number sequence)
{
    ops::count_in_range("the number of channels to write", channels, 1, channels_wanted());
    if (d_channels == 0) {
        begin_integration(sequence);
    }
    d_file->append(data, channels * channel_bytes(d_info));
    d_channels += channels;
    if (channels_wanted() == 0) {
        d_channels = 0;
        ++d_in_file;
        ++d_total;
    }
}

void visibility_writer::drop_unfinished()
{
    d_channels = 0;
    d_file->cut_to(finished_bytes());
}

std::string visibility_writer::path_of(size_t part) const
{
    return d_rollover_bytes > 0 ? numbered(d_base, part) : d_base;
}

void visibility_writer::remove_earlier_recording() const
{
    // Whatever else has this name must go too, or it would be read as part of the new recording.
    const bool rolling = d_rollover_bytes > 0;
    const bool either_kind = d_earlier != earlier::replace_own_kind;
    std::vector<std::string> others;
    if (rolling && either_kind && has_side_file(d_base)) {
        others.push_back(d_base);
    }
    if (rolling || either_kind) {
        for (size_t part = rolling ? 2 : 1; has_side_file(numbered(d_base, part)); ++part) {
            others.push_back(numbered(d_base, part));
        }
    }
    require_free(path_of(1));
    for (const std::string& path : others) {
        require_free(path);
    }
    for (const std::string& path : others) {
        fs::remove(path);
        fs::remove(side_path(path));
    }
}

void visibility_writer::require_free(const std::string& path) const
{
    if (d_earlier == earlier::keep && fs::is_regular_file(path) && fs::file_size(path) > 0) {
        throw std::runtime_error(path + " exists already; choose another name, or set overwrite");
    }
}

void visibility_writer::open_next()
{
    require_free(path_of(d_part + 1));
    auto next = std::make_unique<output_file>(path_of(d_part + 1));
    replace_file(side_path(next->path()), side_file_text(d_info, {}));
    d_file = std::move(next);
    ++d_part;
    d_breaks.clear();
    d_in_file = 0;
}

void visibility_writer::begin_integration(sequence_number sequence)
{
    if (d_rollover_bytes > 0 && static_cast<double>(finished_bytes()) >= d_rollover_bytes) {
        open_next();
    }
    // The side file goes first, so that it never says less than the data needs.
    if (sequence != expected(d_breaks, d_in_file, d_info.integration)) {
        sequence_breaks breaks = d_breaks;
        breaks[d_in_file] = sequence;
        replace_file(side_path(d_file->path()), side_file_text(d_info, breaks));
        d_breaks = std::move(breaks);
    }
}

uint64_t visibility_writer::finished_bytes() const
{
    return d_in_file * d_info.num_channels * channel_bytes(d_info);
}

} // namespace gr::cldsp::files

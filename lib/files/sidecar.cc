// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/sidecar.h"

#include "ops/numbers.h"

#include <nlohmann/json.hpp>

#include <complex>
#include <limits>

namespace gr::cldsp::files {

namespace {

constexpr size_t value_bytes = sizeof(std::complex<float>);

size_t baselines(const visibility_info& info)
{
    const size_t antennas = info.num_antennas;
    return info.full_matrix ? antennas * antennas : antennas * (antennas + 1) / 2;
}

void require_utf8(const std::string& name, const nlohmann::json& text)
{
    try {
        std::ignore = text.dump();
    } catch (const nlohmann::json::type_error&) {
        throw std::invalid_argument(name + " must be UTF-8 text");
    }
}

//! The format has -1 for a number that is not known.
nlohmann::ordered_json as_json(const sequence_number& number)
{
    return number ? nlohmann::ordered_json(*number) : nlohmann::ordered_json(-1);
}

} // namespace

void check(const visibility_info& info)
{
    ops::in_range("num_antennas", info.num_antennas, 1, 512);
    ops::in_range("num_polarizations", info.num_polarizations, 1, 2);
    ops::in_range("num_channels", info.num_channels, 1, std::numeric_limits<int>::max());
    ops::in_range("integration", info.integration, 1, std::numeric_limits<int64_t>::max());
    ops::finite("first_channel_center_freq", info.first_channel_center_freq);
    ops::finite("channel_width", info.channel_width);
    ops::finite("sync_timestamp", info.sync_fraction);
    require_utf8("object_name", info.object_name);
    require_utf8("antenna_names", info.antenna_names);
}

size_t channel_bytes(const visibility_info& info)
{
    return baselines(info) * info.num_polarizations * info.num_polarizations * value_bytes;
}

std::string sidecar_text(const visibility_info& info, const sequence_breaks& breaks,
                         const learned_labels& learned)
{
    const size_t bytes = channel_bytes(info) * info.num_channels;
    nlohmann::ordered_json all{
        { "sync_timestamp", info.sync_timestamp },
        { "first_seq_num", as_json(breaks.count(0) > 0 ? breaks.at(0) : std::nullopt) },
        { "object_name", info.object_name },
        { "num_baselines", baselines(info) },
        { "first_channel", info.first_channel },
        { "first_channel_center_freq", info.first_channel_center_freq },
        { "channels", info.num_channels },
        { "channel_width", info.channel_width },
        { "polarizations", info.num_polarizations },
        { "antennas", info.num_antennas },
        { "antenna_names", info.antenna_names },
        { "ntime", info.integration },
        { "samples_per_block", bytes / value_bytes },
        { "bytes_per_block", bytes },
        { "data_type", "cf32_le" },
        { "data_format", info.full_matrix ? "full matrix" : "triangular order" },
    };
    for (const auto& [index, number] : breaks) {
        if (index > 0) {
            all["sequence_breaks"].push_back({ index, as_json(number) });
        }
    }
    if (info.sync_fraction != 0) {
        all["sync_fraction"] = info.sync_fraction;
    }
    if (learned.sequence_step != 0 && learned.sequence_step != uint64_t(info.integration)) {
        all["sequence_step"] = learned.sequence_step;
    }
    if (!learned.frequencies.empty()) {
        all["frequencies"] = learned.frequencies;
    }
    if (learned.integrations_before) {
        all["integrations_before"] = *learned.integrations_before;
    }
    return all.dump(2) + '\n';
}

} // namespace gr::cldsp::files

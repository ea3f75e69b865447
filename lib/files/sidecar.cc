// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/sidecar.h"

#include "ops/numbers.h"

#include <nlohmann/json.hpp>

#include <complex>
#include <iomanip>
#include <limits>
#include <sstream>

namespace gr::cldsp::files {

namespace {

constexpr size_t value_bytes = sizeof(std::complex<float>);

size_t baselines(const visibility_info& info)
{
    const size_t antennas = info.num_antennas;
    return info.full_matrix ? antennas * antennas : antennas * (antennas + 1) / 2;
}

std::string as_json(const std::string& name, const nlohmann::json& value)
{
    try {
        return value.dump();
    } catch (const nlohmann::json::type_error&) {
        throw std::invalid_argument(name + " must be UTF-8 text");
    }
}

std::string as_text(const sequence_number& number)
{
    return number ? std::to_string(*number) : "-1";
}

std::string later_breaks(const sequence_breaks& breaks)
{
    std::string pairs;
    for (const auto& [index, number] : breaks) {
        if (index > 0) {
            pairs +=
                (pairs.empty() ? "[" : ",[") + std::to_string(index) + "," + as_text(number) + "]";
        }
    }
    return pairs;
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
    as_json("object_name", info.object_name);
    as_json("antenna_names", info.antenna_names);
}

size_t channel_bytes(const visibility_info& info)
{
    return baselines(info) * info.num_polarizations * info.num_polarizations * value_bytes;
}

std::string side_file_text(const visibility_info& info, const sequence_breaks& breaks,
                           const learned_labels& learned)
{
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::fixed << std::setprecision(6);
    const char* separator = "{\n";
    const auto put = [&](const char* key, const auto& value) {
        text << separator << "  \"" << key << "\": " << value;
        separator = ",\n";
    };

    const size_t bytes = channel_bytes(info) * info.num_channels;
    put("sync_timestamp", info.sync_timestamp);
    put("first_seq_num", as_text(breaks.count(0) > 0 ? breaks.at(0) : std::nullopt));
    put("object_name", as_json("object_name", info.object_name));
    put("num_baselines", baselines(info));
    put("first_channel", info.first_channel);
    put("first_channel_center_freq", info.first_channel_center_freq);
    put("channels", info.num_channels);
    put("channel_width", info.channel_width);
    put("polarizations", info.num_polarizations);
    put("antennas", info.num_antennas);
    put("antenna_names", as_json("antenna_names", info.antenna_names));
    put("ntime", info.integration);
    put("samples_per_block", bytes / value_bytes);
    put("bytes_per_block", bytes);
    put("data_type", R"("cf32_le")");
    put("data_format", info.full_matrix ? R"("full matrix")" : R"("triangular order")");
    if (const std::string pairs = later_breaks(breaks); !pairs.empty()) {
        put("sequence_breaks", "[" + pairs + "]");
    }
    if (info.sync_fraction != 0) {
        put("sync_fraction", as_json("sync_fraction", info.sync_fraction));
    }
    if (learned.sequence_step != 0 && learned.sequence_step != uint64_t(info.integration)) {
        put("sequence_step", learned.sequence_step);
    }
    if (!learned.frequencies.empty()) {
        put("frequencies", as_json("frequencies", learned.frequencies));
    }
    if (learned.integrations_before) {
        put("integrations_before", *learned.integrations_before);
    }
    text << "\n}\n";
    return text.str();
}

} // namespace gr::cldsp::files

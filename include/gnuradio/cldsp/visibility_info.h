// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gr::cldsp {

//! What a recording of visibilities holds.
struct visibility_info {
    // The shape, as the xengine was given it.
    int num_antennas = 0;
    int num_polarizations = 0;
    int num_channels = 0;
    int64_t integration = 0;
    bool full_matrix = false;

    // Labels, which only go into the JSON sidecar. Text is UTF-8.
    std::string object_name;
    std::vector<std::string> antenna_names; //!< Empty, or one for each antenna
    int64_t first_channel = 0;
    double first_channel_center_freq = 0; //!< Hz
    double channel_width = 0;             //!< Hz; negative if frequency falls with the channel
    int64_t sync_timestamp = 0;           //!< The time of sequence number 0, in seconds since 1970
    double sync_fraction = 0;             //!< The fraction of a second after that
};

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/visibility_info.h>

#include <map>
#include <optional>

// The JSON that describes a file of visibilities. Stored files must stay readable, so keys may be
// added but never changed.

namespace gr::cldsp::files {

//! The sequence number of an integration's first item, if it is known.
using sequence_number = std::optional<uint64_t>;

//! The numbers of a file's integrations, by index, where they do not follow from the one before.
using sequence_breaks = std::map<uint64_t, sequence_number>;

//! Throws std::invalid_argument, naming the value, unless `info` can be recorded.
void check(const visibility_info& info);

//! The bytes of one channel of one integration.
size_t channel_bytes(const visibility_info& info);

//! What only the running flowgraph tells.
struct learned_labels {
    uint64_t sequence_step = 0;      //!< From an integration to the next, if that is not its length
    std::vector<double> frequencies; //!< If the labels that were given do not tell them
    std::optional<uint64_t> integrations_before; //!< In earlier parts, if the name suggests any
};

std::string side_file_text(const visibility_info& info, const sequence_breaks& breaks,
                           const learned_labels& learned);

} // namespace gr::cldsp::files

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

//! Maps an integration's index in a file to its sequence number. It has entries only for the first
//! integration and for those after a gap.
using sequence_breaks = std::map<uint64_t, sequence_number>;

//! Throws std::invalid_argument, naming the value, unless `info` can be recorded.
void check(const visibility_info& info);

//! The bytes of one channel of one integration.
size_t channel_bytes(const visibility_info& info);

//! The labels that are known only once the flowgraph runs.
struct learned_labels {
    //! How much the sequence number grows with each integration. 0 means by its length.
    uint64_t sequence_step = 0;
    //! Each channel's frequency. It is empty if they follow from the first frequency and the width.
    std::vector<double> frequencies;
    //! The integrations in earlier parts. It is set only if the file is named like a later part.
    std::optional<uint64_t> integrations_before;
};

std::string sidecar_text(const visibility_info& info, const sequence_breaks& breaks,
                         const learned_labels& learned);

} // namespace gr::cldsp::files

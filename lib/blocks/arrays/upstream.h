// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <optional>
#include <vector>

namespace gr::cldsp {

//! What the blocks ahead of an X-engine's input tell of its spectra. Tags count other items.
struct upstream_facts {
    upstream_facts() = default;

    //! Follows each block's first input, from this port of a running block up to a source.
    upstream_facts(gr::block& engine, int port);

    double aligner_items = 1; //!< In a spectrum: those of the nearest sequence_aligner
    double source_items = 1;

    //! From the centre, in cycles a source item, for each output of a channelizer of ours
    std::vector<double> offsets;

    double spacing = 0; //!< Between neighbouring channels of that channelizer, in the same unit

    double sky_freq = 0;  //!< The centre, if an f_engine tells it
    bool shifted = false; //!< Whether a block on the way moves the centre from the radio's
};

//! The X-engine that feeds this running block, perhaps through others, or null.
gr::block* engine_ahead_of(gr::block& reader);

//! The spectra in each result, if an X-engine feeds this running block with nothing in between.
std::optional<int> integration_ahead_of(gr::block& reader);

} // namespace gr::cldsp

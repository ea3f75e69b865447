// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/upstream.h"

#include "scheduler/topology.h"

#include <gnuradio/cldsp/f_engine.h>
#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/sequence_aligner.h>
#include <gnuradio/cldsp/xengine.h>

#include <cmath>

namespace gr::cldsp {

namespace {

using scheduler::writer_of;

//! In cycles an input sample. Empty for any other block.
std::vector<double> channel_offsets(gr::block& block)
{
    std::vector<double> offsets;
    if (const auto* const bank = dynamic_cast<pfb_channelizer*>(&block)) {
        const int count = bank->num_channels();
        for (const int channel : bank->channel_map()) {
            offsets.push_back(double(2 * channel < count ? channel : channel - count) / count);
        }
    } else if (const auto* const engine = dynamic_cast<f_engine*>(&block)) {
        offsets = engine->channel_offsets();
    }
    return offsets;
}

} // namespace

upstream_facts::upstream_facts(gr::block& engine, int port)
{
    bool aligned = false;
    for (gr::block* each = writer_of(engine, port); scheduler::has_inputs(*each);
         each = writer_of(*each)) {
        if (!aligned && dynamic_cast<sequence_aligner*>(each) != nullptr) {
            aligned = true;
            aligner_items = source_items;
        }
        const double rate = double(each->relative_rate_i()) / double(each->relative_rate_d());
        for (double& offset : offsets) {
            offset *= rate;
        }
        spacing *= rate;
        if (offsets.empty()) {
            offsets = channel_offsets(*each);
            const auto* const bank = dynamic_cast<pfb_channelizer*>(each);
            spacing = bank != nullptr      ? 1.0 / bank->num_channels()
                      : offsets.size() > 1 ? offsets[1] - offsets[0]
                                           : 0;
        }
        if (const auto* const spectra = dynamic_cast<f_engine*>(each)) {
            sky_freq = spectra->sky_freq();
        }
        for (const char* word : { "xlating", "rotator", "ddc_bank" }) {
            shifted |= each->name().find(word) != std::string::npos;
        }
        source_items =
            source_items * double(each->relative_rate_d()) / double(each->relative_rate_i());
    }
    aligner_items = aligned ? aligner_items : source_items; // It may be in another process.
}

gr::block* engine_ahead_of(gr::block& reader)
{
    gr::block* each = writer_of(reader);
    while (each != nullptr && dynamic_cast<xengine*>(each) == nullptr) {
        each = writer_of(*each);
    }
    return each;
}

std::optional<int> integration_ahead_of(gr::block& reader)
{
    const auto* const engine = dynamic_cast<xengine*>(writer_of(reader));
    return engine != nullptr ? std::optional(engine->integration()) : std::nullopt;
}

} // namespace gr::cldsp

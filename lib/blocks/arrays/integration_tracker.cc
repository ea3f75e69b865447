// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/integration_tracker.h"

#include "blocks/arrays/array_tags.h"

namespace gr::cldsp {

namespace {

bool starts_with_index(const pmt::pmt_t& value)
{
    return pmt::is_tuple(value) && pmt::length(value) == 2 &&
           pmt::is_uint64(pmt::tuple_ref(value, 0));
}

//! The entry that holds at `index`, or null. Earlier ones are dropped.
template <class Map>
const typename Map::value_type* latest_in(Map& entries, uint64_t index)
{
    auto latest = entries.upper_bound(index);
    if (latest == entries.begin()) {
        return nullptr;
    }
    entries.erase(entries.begin(), --latest);
    return &*latest;
}

} // namespace

void integration_tracker::restart(uint64_t integration, double aligner_items, double source_items)
{
    d_integration = integration;
    d_aligner_items = aligner_items;
    d_source_items = source_items;
    d_alignments.clear();
    d_times.clear();
    d_current.sequence.reset();
    d_current.time.reset();
    d_current.counts.clear();
}

std::optional<uint64_t> integration_tracker::read(const std::vector<gr::tag_t>& tags)
{
    std::optional<uint64_t> first;
    std::vector<float> counts;
    std::optional<double> rate = d_rate;
    for (const gr::tag_t& tag : tags) {
        const std::string key = pmt::is_symbol(tag.key) ? pmt::symbol_to_string(tag.key) : "";
        const pmt::pmt_t& value = tag.value;
        if (key == first_sample_tag && pmt::is_uint64(value)) {
            first = pmt::to_uint64(value);
        } else if (key == counts_tag && pmt::is_f32vector(value)) {
            counts = pmt::f32vector_elements(value);
        } else if (key == rate_tag && real_in(value) > 0) {
            rate = real_in(value);
        } else if (key == frequency_tag && real_in(value)) {
            d_current.center_freq = real_in(value);
        } else if (starts_with_index(value)) {
            const uint64_t index = pmt::to_uint64(pmt::tuple_ref(value, 0));
            const pmt::pmt_t fact = pmt::tuple_ref(value, 1);
            if (key == aligned_tag && pmt::is_uint64(fact)) {
                d_alignments[index] = pmt::to_uint64(fact);
            } else if (const auto time = time_in(fact); key == timed_tag && time) {
                d_times[index] = *time;
            }
        }
    }
    if (first && d_rate && rate != d_rate) { // The time so far has passed at the old rate.
        move_to(*first);
        if (d_current.time) {
            d_times[*first] = *d_current.time;
        }
    }
    d_rate = rate;
    if (first) {
        move_to(*first);
        d_current.counts = std::move(counts);
    }
    return first;
}

//! An alignment or a jump in time inside this integration counts from the next one.
void integration_tracker::move_to(uint64_t spectrum)
{
    const auto item = uint64_t(std::round(static_cast<long double>(spectrum) * d_aligner_items));
    if (const auto* const since = latest_in(d_alignments, item)) {
        d_current.sequence = since->second + (item - since->first);
    }
    d_current.sequence_step = std::llround(double(d_integration) * d_aligner_items);

    const long double spectrum_seconds =
        d_source_items / static_cast<long double>(d_rate.value_or(1));
    if (d_rate) {
        d_current.seconds = double(d_integration * spectrum_seconds);
    }
    const auto* const since = latest_in(d_times, spectrum);
    d_current.time.reset();
    if (since != nullptr && (d_rate || since->first == spectrum)) {
        d_current.time = since->second + (spectrum - since->first) * spectrum_seconds;
    }
}

} // namespace gr::cldsp

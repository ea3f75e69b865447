// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/roll_call.h"

#include <gnuradio/block_detail.h>

#include <utility>

namespace gr::cldsp {

namespace {

constexpr std::chrono::milliseconds time_to_answer{ 8 };

uint64_t items_taken(const graph::node& block, const traffic& seen)
{
    uint64_t items = 0;
    for (const auto [edge, reader] : block.inputs) {
        items += seen.edges[edge].written - seen.edges[edge].queued[reader];
    }
    return items;
}

//! Returns whether the thread had been round its loop since the last time, which clears this flag.
bool wake(gr::block& block)
{
    gr::tpb_detail& signals = block.detail()->d_tpb;
    gr::thread::scoped_lock lock(signals.mutex);
    const bool answered = !signals.input_changed;
    lock.unlock();
    signals.notify_msg();
    return answered;
}

} // namespace

void roll_call::take(const scan& found, const pacer& windows, traffic& seen)
{
    const graph& shape = found.shape;
    d_entries.resize(shape.nodes.size());
    d_needs.resize(shape.edges.size());
    const bool due = seen.now - d_last_call >= time_to_answer;
    d_last_call = due ? seen.now : d_last_call;
    for (size_t node = 0; due && node < shape.nodes.size(); ++node) {
        const std::vector<graph::input>& inputs = shape.nodes[node].inputs;
        const bool holding = windows.holds_back(seen, node);
        const bool matters = std::any_of(inputs.begin(), inputs.end(), [&](graph::input at) {
            return shape.edges[at.edge].paced && (holding || shape.edges[at.edge].on_loop);
        });
        entry& known = d_entries[node];
        const uint64_t progress = items_taken(shape.nodes[node], seen);
        const bool still = std::exchange(known.progress, progress) == progress;
        const bool asked = !shape.ours(node) && matters && still;
        const bool idle = asked && wake(*found.blocks[node]) && known.woken;
        known.woken = asked;
        seen.working[node] = !shape.ours(node) && matters && !idle;
        if (idle && holding) { // It may want more at once than stock's ring would hold.
            std::vector<int> wanted(inputs.size());
            found.blocks[node]->forecast(found.blocks[node]->output_multiple(), wanted);
            for (size_t i = 0; i < inputs.size(); ++i) {
                d_needs[inputs[i].edge] =
                    std::max<size_t>(d_needs[inputs[i].edge], std::max(wanted[i], 0));
            }
        }
    }
    for (size_t edge = 0; edge < d_needs.size(); ++edge) {
        seen.edges[edge].least = std::max(seen.edges[edge].least, 2 * d_needs[edge]);
    }
}

} // namespace gr::cldsp

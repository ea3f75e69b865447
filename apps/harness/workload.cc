// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/workload.h"

#include <algorithm>
#include <stdexcept>

namespace gr::cldsp::harness {

void circuit::wire_into(gr::top_block& graph) const
{
    for (const auto& [from, to] : wires) {
        graph.connect(from.block, from.port, to.block, to.port);
    }
}

void circuit::throw_on_failure() const
{
    for (const gr::block_sptr& each : blocks) {
        const auto ours = std::dynamic_pointer_cast<block>(each);
        if (ours && !ours->last_error().empty()) {
            throw std::runtime_error(ours->name() + ": " + ours->last_error());
        }
    }
}

size_t circuit::input_item_size(size_t input) const
{
    const endpoint& end = inputs.at(input).front();
    return end.block->input_signature()->sizeof_stream_item(end.port);
}

size_t circuit::output_item_size(size_t output) const
{
    const endpoint& end = outputs.at(output);
    return end.block->output_signature()->sizeof_stream_item(end.port);
}

circuit chain(const std::vector<gr::block_sptr>& blocks, int inputs)
{
    circuit result;
    result.blocks = blocks;
    for (size_t i = 1; i < blocks.size(); ++i) {
        result.wires.emplace_back(endpoint{ blocks[i - 1] }, endpoint{ blocks[i] });
    }
    inputs = std::max(inputs, blocks.front()->input_signature()->min_streams());
    for (int port = 0; port < inputs; ++port) {
        result.inputs.push_back({ { blocks.front(), port } });
    }
    for (int port = 0; port < blocks.back()->output_signature()->min_streams(); ++port) {
        result.outputs.push_back({ blocks.back(), port });
    }
    return result;
}

} // namespace gr::cldsp::harness

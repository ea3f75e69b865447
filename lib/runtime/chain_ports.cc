// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/chain_ports.h"

#include "runtime/runner.h"

#include <gnuradio/io_signature.h>

namespace gr::cldsp {

namespace {

using chained_blocks = std::vector<std::shared_ptr<block>>;

//! A chain that needs more inputs than this beyond its first block's fewest must be told so.
constexpr size_t most_guesses = 64;

//! How many ports one side of a block can have.
struct port_range {
    explicit port_range(const gr::io_signature::sptr& side)
        : least(size_t(side->min_streams())),
          most(side->max_streams() < 0 ? SIZE_MAX : size_t(side->max_streams()))
    {
    }

    bool open() const { return most == SIZE_MAX; }
    bool allows(size_t count) const { return count >= least && count <= most; }

    std::string text() const
    {
        return std::to_string(least) + (open()         ? " or more"
                                        : most > least ? " to " + std::to_string(most)
                                                       : "");
    }

    size_t least;
    size_t most;
};

std::string title(const chained_blocks& blocks, size_t place)
{
    return "block " + std::to_string(place + 1) + " (" + blocks[place]->name() + ")";
}

std::vector<size_t> sizes_of(const gr::io_signature::sptr& side, size_t count)
{
    std::vector<size_t> sizes(count);
    for (size_t port = 0; port < count; ++port) {
        sizes[port] = size_t(side->sizeof_stream_item(int(port)));
    }
    return sizes;
}

size_t count_outputs(const chained_blocks& blocks, size_t place, size_t inputs, size_t wanted)
{
    const port_range takes(blocks[place]->input_signature());
    const port_range gives(blocks[place]->output_signature());
    const bool last = place + 1 == blocks.size();
    if (gives.most == 0) {
        throw std::invalid_argument(title(blocks, place) +
                                    " has no stream output, so it needs a flowgraph");
    }
    const bool paired = gives.open() && takes.open() &&
                        runner::of(*blocks[place])->shape().route.output == ops::routing::all;
    if (last && wanted > 0) {
        if (paired && wanted > inputs) {
            throw std::invalid_argument(title(blocks, place) + " needs an input for each output");
        }
        if (!gives.allows(wanted)) {
            throw std::invalid_argument("outputs is " + std::to_string(wanted) + ", but " +
                                        title(blocks, place) + " has " + gives.text());
        }
        return wanted;
    }
    if (gives.open() && takes.open()) { // Such a block has an output for each input.
        return inputs;
    }
    const size_t most = std::min(
        gives.most, last ? SIZE_MAX : port_range(blocks[place + 1]->input_signature()).most);
    return most == SIZE_MAX ? gives.least : std::max(most, gives.least);
}

std::vector<port_sizes> ports_for(const chained_blocks& blocks, size_t count, size_t outputs)
{
    std::vector<port_sizes> all;
    for (size_t place = 0; place < blocks.size(); ++place) {
        const port_range takes(blocks[place]->input_signature());
        if (!takes.allows(count)) {
            throw std::invalid_argument(
                "the number of inputs of " + title(blocks, place) + " is " + takes.text() +
                ", but " + (place > 0 ? title(blocks, place - 1) + " gives " : "it is given ") +
                std::to_string(count));
        }
        const std::vector<size_t> inputs = sizes_of(blocks[place]->input_signature(), count);
        for (size_t port = 0; port < count && place > 0; ++port) {
            if (const size_t given = all.back().outputs[port]; given != inputs[port]) {
                throw std::invalid_argument(title(blocks, place - 1) + " gives items of " +
                                            std::to_string(given) + " bytes, but " +
                                            title(blocks, place) + " takes items of " +
                                            std::to_string(inputs[port]));
            }
        }
        count = count_outputs(blocks, place, count, outputs);
        all.push_back({ inputs, sizes_of(blocks[place]->output_signature(), count) });
    }
    return all;
}

} // namespace

std::vector<port_sizes> chain_ports(const chained_blocks& blocks, size_t inputs, size_t outputs)
{
    if (blocks.empty()) {
        throw std::invalid_argument("it needs at least one block");
    }
    for (auto each = blocks.begin(); each != blocks.end(); ++each) {
        if (!*each || std::find(blocks.begin(), each, *each) != each) {
            throw std::invalid_argument("block " + std::to_string(each - blocks.begin() + 1) +
                                        (*each ? " is in the chain twice" : " is null"));
        }
    }
    if (inputs > 0) {
        return ports_for(blocks, inputs, outputs);
    }
    const port_range takes(blocks.front()->input_signature());
    std::exception_ptr first_error;
    for (size_t count = takes.least; count <= std::min(takes.most, takes.least + most_guesses);
         ++count) {
        try {
            return ports_for(blocks, count, outputs);
        } catch (const std::invalid_argument&) {
            first_error = first_error ? first_error : std::current_exception();
        }
    }
    std::rethrow_exception(first_error);
}

std::string port_element(block& owner, bool output, size_t port)
{
    const ops::stream_shape shape = runner::of(owner)->shape();
    std::string element;
    for (const ops::port_group& group : output ? shape.outputs : shape.inputs) {
        element = group.element;
        if (port < group.count) {
            break;
        }
        port -= group.count;
    }
    return element;
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "scheduler/topology.h"

#include "opencl/text.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/blocks/file_sink.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/throttle.h>
#include <gnuradio/cldsp/sequence_aligner.h>
#include <gnuradio/cldsp/visibility_sink.h>
#include <gnuradio/filter/pfb_decimator_ccf.h>
#include <gnuradio/prefs.h>

#include <algorithm>
#include <map>

namespace gr::cldsp::scheduler {

namespace {

template <class... Kinds>
bool is_one_of(gr::block& block)
{
    return (... || (dynamic_cast<Kinds*>(&block) != nullptr));
}

std::vector<gr::block_sptr> listeners_of(const gr::block_sptr& sender)
{
    std::vector<gr::block_sptr> found;
    for (size_t next = 0; next <= found.size(); ++next) {
        const gr::block_sptr block = next == 0 ? sender : found[next - 1];
        if (next > 0 && block->detail()->ninputs() + block->detail()->noutputs() > 0) {
            continue;
        }
        const pmt::pmt_t ports = block->message_ports_out();
        for (size_t port = 0; port < pmt::length(ports); ++port) {
            for (pmt::pmt_t rest = block->message_subscribers(pmt::vector_ref(ports, port));
                 pmt::is_pair(rest); rest = pmt::cdr(rest)) {
                gr::block_sptr other;
                try {
                    other =
                        gr::cast_to_block_sptr(global_block_registry.block_lookup(pmt::caar(rest)));
                } catch (
                    const std::exception&) { // A subscriber from an earlier flowgraph has gone.
                    continue;
                }
                if (other && other->detail() &&
                    std::count(found.begin(), found.end(), other) == 0) {
                    found.push_back(other);
                }
            }
        }
    }
    return found;
}

bool is_called(gr::block& block, std::initializer_list<const char*> words)
{
    const std::string name = opencl::normalised(block.name() + " " + typeid(block).name());
    return std::any_of(words.begin(), words.end(),
                       [&](const char* word) { return name.find(word) != std::string::npos; });
}

} // namespace

bool is_sound_card(gr::block& block)
{
    return is_called(block, { "audio", "pa_sink", "pa_source" });
}

graph::role stock_role_of(gr::block& block)
{
    if (is_one_of<gr::blocks::throttle>(block)) {
        return graph::role::throttle;
    }
    const bool is_radio =
        is_called(block, { "usrp", "soapy", "osmosdr", "hackrf", "bladerf", "lime", "iio",
                           "throttle", "rtl_source", "rtl_tcp", "airspy", "sdrplay" });
    return is_radio || is_sound_card(block) ? graph::role::hardware : graph::role::stock;
}

double rate_of(gr::block& block)
{
    return is_one_of<gr::filter::pfb_decimator_ccf>(block) ? 1 : block.relative_rate();
}

uint64_t items_moved(gr::block& block, int port, bool input)
{
    const gr::block_detail_sptr detail = block.detail();
    if (!detail || port >= (input ? detail->ninputs() : detail->noutputs())) {
        return 0;
    }
    const gr::buffer_reader_sptr reader = input ? detail->input(port) : nullptr;
    return !input ? detail->nitems_written(port) : reader ? reader->nitems_read() : 0;
}

gr::block* writer_of(gr::block& reader, int port)
{
    const gr::block_detail_sptr detail = reader.detail();
    return port < detail->ninputs() ? detail->input(port)->buffer()->link().get() : nullptr;
}

bool has_inputs(gr::block& block) { return block.detail()->ninputs() > 0; }

std::vector<gr::buffer_reader_sptr> readers_of(gr::block& block)
{
    std::vector<gr::buffer_reader_sptr> readers(size_t(block.detail()->ninputs()));
    for (size_t port = 0; port < readers.size(); ++port) {
        readers[port] = block.detail()->input(unsigned(port));
        if (!readers[port]) {
            throw std::runtime_error(block.name() + " lost an input in unlock()");
        }
    }
    return readers;
}

topology::topology(gr::block& any, const context_finder& context_of)
{
    if (!any.detail()) {
        throw std::logic_error("start() is for the scheduler to call");
    }
    std::map<gr::block*, size_t> nodes;
    const auto note = [&](gr::block& block) {
        if (!nodes.emplace(&block, blocks.size()).second) {
            return;
        }
        blocks.push_back(gr::cast_to_block_sptr(block.shared_from_this()));
        listeners.push_back(listeners_of(blocks.back()));
        const double rate = has_inputs(block) ? rate_of(block) : 1;
        if (const std::optional<size_t> context = context_of(block)) {
            shape.add_node(graph::role::ours, rate, *context);
        } else {
            const double least = block.output_multiple() / rate + block.history() - 1;
            shape.add_node(stock_role_of(block), rate, 0, size_t(std::clamp(least, 1.0, 1e9)));
        }
    };
    std::map<gr::buffer*, size_t> edges;
    note(any);
    for (size_t node = 0; node < blocks.size(); ++node) {
        const gr::block_detail_sptr detail = blocks[node]->detail();
        for (int port = 0; port < detail->noutputs(); ++port) {
            const gr::buffer_sptr buffer = detail->output(port);
            edges[buffer.get()] =
                shape.add_edge(node, buffer->get_sizeof_item(), ring::stock_items(*buffer));
            for (size_t i = 0; i < buffer->nreaders(); ++i) {
                note(*ring::owner_of(*buffer->reader(i)));
            }
        }
        for (const gr::buffer_reader_sptr& reader : readers_of(*blocks[node])) {
            note(*reader->buffer()->link());
        }
    }
    for (size_t node = 0; node < blocks.size(); ++node) {
        for (const gr::buffer_reader_sptr& reader : readers_of(*blocks[node])) {
            shape.connect(edges.at(reader->buffer().get()), node);
        }
    }
    shape.analyse();
    find_streams();
}

void topology::find_streams()
{
    streams.resize(shape.edges.size());
    for (size_t node = 0; node < blocks.size(); ++node) {
        const gr::block_detail_sptr detail = blocks[node]->detail();
        for (size_t port = 0; port < shape.nodes[node].outputs.size(); ++port) {
            streams[shape.nodes[node].outputs[port]].buffer = detail->output(unsigned(port));
        }
        for (size_t port = 0; port < shape.nodes[node].inputs.size(); ++port) {
            const auto [edge, reader] = shape.nodes[node].inputs[port];
            streams[edge].readers.resize(shape.edges[edge].readers.size());
            streams[edge].readers[reader] = detail->input(unsigned(port));
        }
    }
}

void topology::replace_rings()
{
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        const auto own_reader = [&](gr::block& block) -> std::optional<ring::own_reader> {
            for (const size_t node : shape.edges[edge].readers) {
                if (blocks[node].get() == &block && shape.ours(node)) {
                    return { { blocks[shape.regions[shape.nodes[node].region].front()],
                               shape.linked(edge, node) } };
                }
            }
            return {};
        };
        if (shape.edges[edge].managed) {
            streams[edge].managed = ring::replace(streams[edge].buffer,
                                                  shape.ours(shape.edges[edge].writer), own_reader)
                                        .get();
        }
    }
    find_streams();
}

bool topology::allows_large_calls(size_t edge) const
{
    const auto indifferent = [&](size_t node) {
        return shape.ours(node) || is_one_of<gr::blocks::null_sink, gr::blocks::file_sink,
                                             sequence_aligner, visibility_sink>(*blocks[node]);
    };
    const graph::edge& each = shape.edges[edge];
    return (shape.nodes[each.writer].inputs.empty() || indifferent(each.writer)) &&
           std::all_of(each.readers.begin(), each.readers.end(), indifferent);
}

bool topology::messages_lead_back_past_ours() const
{
    for (size_t sender = 0; sender < blocks.size(); ++sender) {
        for (const gr::block_sptr& listener : listeners[sender]) {
            const auto node =
                size_t(std::find(blocks.begin(), blocks.end(), listener) - blocks.begin());
            if (node == blocks.size() || shape.ours(node)) {
                continue;
            }
            const std::vector<bool> after = shape.downstream_of(node);
            for (size_t between = 0; between < blocks.size(); ++between) {
                if (after[between] && shape.ours(between) && shape.downstream_of(between)[sender]) {
                    return true;
                }
            }
        }
    }
    return false;
}

bool topology::made_small(size_t edge) const
{
    // GNU Radio overwrites the user's limit with the size that it chose, so only the size tells.
    static const auto usual_bytes =
        2 * size_t(gr::prefs::singleton()->get_long("DEFAULT", "buffer_size", 32 << 10));
    return ring::stock_items(*streams[edge].buffer) + 1 < usual_bytes / shape.edges[edge].item_size;
}

double topology::throttle_rate(size_t node) const
{
    return dynamic_cast<gr::blocks::throttle&>(*blocks[node]).sample_rate();
}

} // namespace gr::cldsp::scheduler

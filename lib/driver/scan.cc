// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/scan.h"

#include "driver/driver.h"
#include "driver/ring.h"
#include "opencl/text.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/throttle.h>
#include <gnuradio/prefs.h>

#include <algorithm>
#include <map>

namespace gr::cldsp {

namespace {

//! Any other block that sets the pace is found out once it has held the flowgraph back.
graph::role role_of(gr::block& block)
{
    if (driver::of(block) != nullptr) {
        return graph::role::ours;
    }
    if (dynamic_cast<gr::blocks::throttle*>(&block) != nullptr) {
        return graph::role::throttle;
    }
    const std::string name = opencl::normalised(block.name() + " " + typeid(block).name());
    for (const char* word :
         { "audio", "usrp", "soapy", "osmosdr", "hackrf", "bladerf", "lime", "iio", "throttle" }) {
        if (name.find(word) != std::string::npos) {
            return graph::role::hardware;
        }
    }
    return graph::role::stock;
}

size_t default_items(size_t item_size)
{
    static const auto half_bytes =
        size_t(gr::prefs::singleton()->get_long("DEFAULT", "buffer_size", 32 << 10));
    return 2 * half_bytes / item_size;
}

//! What the ring would hold among stock blocks, by the rules by which GNU Radio sizes one.
size_t stock_items(gr::block& writer, size_t port, gr::buffer& ring)
{
    size_t items = default_items(ring.get_sizeof_item());
    if (const driver* const ours = driver::of(writer)) {
        items = std::min(items, ours->ring_limit(port));
    }
    items = std::max<size_t>(
        { items, size_t(std::max(writer.min_output_buffer(port), 0L)),
          2 * size_t(std::max(writer.output_multiple(), writer.min_noutput_items())) });
    for (size_t i = 0; i < ring.nreaders(); ++i) {
        const gr::block_sptr reader = ring.reader(i)->link();
        const driver* const ours = driver::of(*reader);
        const double need = ours != nullptr ? double(ours->least_launch().inputs)
                                            : reader->output_multiple() / reader->relative_rate() +
                                                  reader->history();
        items = std::max(items, size_t(std::min(2 * need, 1e10)));
    }
    // A ring is full with one item less than its size.
    return std::min(paced_ring::whole_pages(items, ring.get_sizeof_item()),
                    paced_ring::first_size(ring)) -
           1;
}

} // namespace

scan::scan(gr::block& any)
{
    std::map<gr::block*, size_t> nodes;
    const auto note = [&](gr::block& block) {
        if (nodes.emplace(&block, blocks.size()).second) {
            blocks.push_back(gr::cast_to_block_sptr(block.shared_from_this()));
            driver* const ours = drivers.emplace_back(driver::of(block));
            shape.add_node(role_of(block), block.detail()->source_p() ? 1
                                           : ours != nullptr          ? ours->true_rate()
                                                                      : block.relative_rate());
        }
    };
    std::map<gr::buffer*, size_t> edges;
    note(any);
    for (size_t node = 0; node < blocks.size(); ++node) {
        const gr::block_detail_sptr detail = blocks[node]->detail();
        for (int port = 0; port < detail->noutputs(); ++port) {
            const gr::buffer_sptr ring = detail->output(port);
            edges[ring.get()] = shape.add_edge(node, ring->get_sizeof_item(),
                                               stock_items(*blocks[node], port, *ring));
            for (size_t i = 0; i < ring->nreaders(); ++i) {
                note(*ring->reader(i)->link());
            }
        }
        for (int port = 0; port < detail->ninputs(); ++port) {
            if (!detail->input(port)) {
                throw std::runtime_error(blocks[node]->name() + " lost an input in unlock()");
            }
            note(*detail->input(port)->buffer()->link());
        }
    }
    for (size_t node = 0; node < blocks.size(); ++node) {
        const gr::block_detail_sptr detail = blocks[node]->detail();
        for (int port = 0; port < detail->ninputs(); ++port) {
            shape.connect(edges.at(detail->input(port)->buffer().get()), node);
        }
    }
    shape.analyse();
    for (size_t edge = 0; edge < shape.edges.size(); ++edge) {
        shape.edges[edge].paced &= paced_ring::can_replace(*ring(edge));
    }
}

gr::buffer_sptr scan::ring(size_t edge) const
{
    return blocks[shape.edges[edge].writer]->detail()->output(port(edge));
}

size_t scan::port(size_t edge) const
{
    return edge - shape.nodes[shape.edges[edge].writer].outputs.front();
}

bool scan::made_small(size_t edge) const
{
    // GNU Radio overwrites the user's limit with the size that it chose, so only the size tells.
    return shape.edges[edge].stock_items + 1 < default_items(shape.edges[edge].item_size);
}

double throttle_rate(gr::block& throttle)
{
    return dynamic_cast<gr::blocks::throttle&>(throttle).sample_rate();
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "scheduler/flat_graph.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

namespace gr::cldsp::scheduler {

namespace {

// These give pointers to protected members.
struct block_access : gr::basic_block {
    using gr::basic_block::dispatch_msg;
};
struct buffer_access : gr::buffer {
    using gr::buffer::d_abs_write_offset;
};
struct reader_access : gr::buffer_reader {
    using gr::buffer_reader::d_abs_read_offset;
};

} // namespace

flat_graph flatten(const gr::hier_block2& root)
{
    // GNU Radio does not install this class's header. Its only base is gr::flowgraph.
    const gr::flat_flowgraph_sptr flat = root.flatten();
    const auto& base = *reinterpret_cast<const gr::flowgraph*>(flat.get());
    return { base.edges(), base.msg_edges() };
}

void handle_message(gr::basic_block& block, const pmt::pmt_t& port, const pmt::pmt_t& message)
{
    (block.*&block_access::dispatch_msg)(port, message);
}

void show_counts(gr::block& idle, gr::block& first, gr::block& last)
{
    gr::block_detail_sptr shown = first.detail();
    if (&first != &last) {
        shown = gr::make_block_detail(first.detail()->ninputs(), last.detail()->noutputs());
        for (int port = 0; port < shown->ninputs(); ++port) {
            shown->set_input(port, first.detail()->input(port));
        }
        for (int port = 0; port < shown->noutputs(); ++port) {
            shown->set_output(port, last.detail()->output(port));
        }
    }
    idle.set_detail(shown);
}

void copy_scheduling(gr::block& from, gr::block& to, int outputs, bool with_limits)
{
    if (!from.processor_affinity().empty()) {
        to.set_processor_affinity(from.processor_affinity());
    }
    for (int port = 0; port < outputs && with_limits; ++port) {
        from.expand_minmax_buffer(port);
        to.expand_minmax_buffer(port);
        if (from.min_output_buffer(port) > 0) {
            to.set_min_output_buffer(port, from.min_output_buffer(port));
        }
        if (from.max_output_buffer(port) > 0) {
            to.set_max_output_buffer(port, from.max_output_buffer(port));
        }
    }
}

void forget_rings(gr::block& block) { block.set_detail(nullptr); }

void start_counts_at(gr::block& writer, int port, uint64_t count)
{
    gr::buffer& ring = *writer.detail()->output(port);
    const gr::thread::scoped_lock lock(*ring.mutex());
    ring.*& buffer_access::d_abs_write_offset = count;
    for (size_t i = 0; i < ring.nreaders(); ++i) {
        ring.reader(i)->*& reader_access::d_abs_read_offset = count;
    }
}

} // namespace gr::cldsp::scheduler

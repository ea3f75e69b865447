// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/xengine.h"
#include "compat/adapters.h"
#include "compat/synchroniser.h"
#include "files/visibility_writer.h"
#include "runtime/runner.h"

#include <gnuradio/io_signature.h>

#include <algorithm>
#include <utility>

namespace gr::cldsp::compat {

namespace {

using files::sequence_number;

const char* const block_name = "clXEngine";

//! What brings a product of two samples to gr-clenabled's full scale of 1.
float scale_of(ops::sample_format format)
{
    const float full = format == ops::sample_format::ci8   ? 127
                       : format == ops::sample_format::ci4 ? 7
                                                           : 1;
    return 1 / (full * full);
}

class xengine_impl : public xengine
{
public:
    xengine_impl(std::unique_ptr<runner> made, const visibility_info& info, float scale,
                 bool synchronise, bool send, std::unique_ptr<files::visibility_writer> writer)
        : xengine(std::move(made)),
          d_info(info),
          d_scale(scale),
          d_synchronise(synchronise),
          d_send(send),
          d_writer(std::move(writer)),
          d_matrix(files::channel_bytes(info) / sizeof(gr_complex) * info.num_channels)
    {
        set_output_signature(gr::io_signature::make(0, 0, 0));
        message_port_register_out(d_result_port);
        message_port_register_out(d_sync_port);
    }

    bool start() override
    {
        d_begun = d_dropped = false;
        d_sequence.reset();
        d_integrations = 0;
        if (d_synchronise) {
            d_synchroniser.emplace(input_signature()->min_streams());
        }
        return block::start();
    }

    bool stop() override
    {
        block::stop();
        // A stream that ends with nothing correlated must not look like a success.
        if (get_runner().with_op<ops::xengine>(
                [&](const ops::xengine& /*op*/) { return d_dropped && !d_begun; }) &&
            last_error().empty()) {
            get_runner().fail("the inputs never reached the same sequence number");
        }
        return true;
    }

private:
    static std::vector<synchroniser::waiting> waiting(const launch& next)
    {
        std::vector<synchroniser::waiting> all(next.port_count());
        for (size_t port = 0; port < all.size(); ++port) {
            const launch::port& input = next.input(port);
            all[port] = { uint64_t(input.next), input.waiting, tags_in(next, port, input.waiting) };
        }
        return all;
    }

    //! One step toward having the same sequence number at the head of every port.
    void align(synchroniser& ports, launch& next)
    {
        const std::vector<uint64_t> drops = ports.align(waiting(next));
        for (size_t port = 0; port < drops.size(); ++port) {
            if (drops[port] > 0 && !ports.has_number(port) && next.input(port).next == 0) {
                d_logger->warn("waiting for a tag with a sequence number on input {}", port);
            }
            next.discard(port, drops[port]);
            d_dropped |= drops[port] > 0;
        }
        if (!ports.failure().empty()) {
            throw std::runtime_error(ports.failure());
        }
        if (ports.is_aligned()) {
            if (d_begun) {
                d_logger->warn("a gap: the sequence goes on at {}", ports.aligned_at());
            }
            message_port_pub(d_sync_port, pmt::cons(pmt::intern("synctimestamp"),
                                                    pmt::from_uint64(ports.aligned_at())));
        }
    }

    //! The lowest number that any tag has among the first items of the X ports.
    sequence_number lowest_number(const launch& next) const
    {
        sequence_number lowest;
        for (int port = 0; port < d_info.num_antennas; ++port) {
            for (const gr::tag_t& tag : tags_in(next, port, next.inputs)) {
                if (const auto number = whole_number_in(tag);
                    number && (!lowest || number < lowest)) {
                    lowest = number;
                }
            }
        }
        return lowest;
    }

    size_t before_launch(launch& next) override
    {
        size_t offered = next.inputs;
        if (d_synchroniser) {
            if (!d_synchroniser->is_aligned()) {
                align(*d_synchroniser, next);
                return 0;
            }
            offered = std::min<uint64_t>(offered, d_synchroniser->count_agreeing(waiting(next)));
        }
        if (!std::exchange(d_begun, true)) {
            d_sequence = d_synchroniser ? d_synchroniser->number_of(0) : lowest_number(next);
            if (d_writer) {
                d_writer->begin_integration(d_sequence);
            }
        }
        return offered;
    }

    void take_results(size_t outputs, const void* results) override
    {
        const auto* next = static_cast<const gr_complex*>(results);
        for (size_t i = 0; i < outputs; i += d_info.num_channels, next += d_matrix.size()) {
            std::transform(next, next + d_matrix.size(), d_matrix.begin(),
                           [this](gr_complex value) { return value * d_scale; });
            if (d_synchroniser) {
                d_sequence = d_synchroniser->number_of(d_integrations++ * d_info.integration);
            }
            if (d_writer) {
                record();
            } else if (d_send) {
                message_port_pub(d_result_port,
                                 pmt::cons(d_key, pmt::init_c32vector(d_matrix.size(), d_matrix)));
            }
        }
    }

    void record()
    {
        try {
            d_writer->write(d_matrix.data(), d_info.num_channels, { d_sequence });
        } catch (const std::exception&) {
            d_writer->drop_unfinished();
            throw;
        }
        if (d_sequence) {
            *d_sequence += d_info.integration;
        }
    }

    const pmt::pmt_t d_result_port = pmt::intern("xcorr");
    const pmt::pmt_t d_sync_port = pmt::intern("sync");
    const pmt::pmt_t d_key = pmt::intern("triang_matrix");
    const visibility_info d_info;
    const float d_scale;
    const bool d_synchronise;
    const bool d_send;
    const std::unique_ptr<files::visibility_writer> d_writer;

    std::vector<gr_complex> d_matrix;
    std::optional<synchroniser> d_synchroniser;
    sequence_number d_sequence;  //!< Of the current integration
    uint64_t d_integrations = 0; //!< That the synchroniser has numbered
    bool d_begun = false;
    bool d_dropped = false; //!< Whether aligning has passed over any item
};

} // namespace

auto xengine::make(const visibility_info& info, const std::string& sample_format, bool synchronise,
                   bool send, const std::optional<std::string>& file_base, double rollover_size_mb,
                   const std::string& device, int max_batch) -> sptr
{
    const ops::sample_format format = ops::parse_sample_format(sample_format);
    auto made = make_runner<ops::xengine>(
        block_name, device, max_batch,
        ops::array_shape{ info.num_antennas, info.num_polarizations, info.num_channels,
                          info.integration, format, info.full_matrix, true });
    // Last, so that a block that is refused makes no file.
    auto writer = runner::naming_errors(block_name, [&] {
        return file_base ? std::make_unique<files::visibility_writer>(
                               *file_base, info, rollover_size_mb, files::earlier::replace_own_kind)
                         : nullptr;
    });
    return gnuradio::make_block_sptr<xengine_impl>(std::move(made), info, scale_of(format),
                                                   synchronise, send, std::move(writer));
}

} // namespace gr::cldsp::compat

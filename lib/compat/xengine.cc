// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/xengine.h"
#include "compat/adapters.h"
#include "compat/skipping.h"
#include "compat/synchroniser.h"
#include "driver/driver.h"
#include "files/visibility_writer.h"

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
    xengine_impl(std::unique_ptr<driver> made, const visibility_info& info, float scale,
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
        d_begun = false;
        d_sequence.reset();
        d_integrations = 0;
        if (d_synchronise) {
            d_synchroniser.emplace(input_signature()->min_streams());
        }
        return block::start();
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override
    {
        if (d_synchroniser && d_synchroniser->failure().empty() && last_error().empty()) {
            if (d_synchroniser->is_aligned()) {
                d_synchroniser->count_agreeing(waiting());
            }
            if (!d_synchroniser->is_aligned()) {
                align(*d_synchroniser);
                return 0;
            }
        }
        return block::general_work(noutput_items, ninput_items, input_items, output_items);
    }

private:
    std::vector<synchroniser::waiting> waiting()
    {
        std::vector<synchroniser::waiting> all(input_signature()->min_streams());
        for (size_t port = 0; port < all.size(); ++port) {
            all[port] = { nitems_read(port), waiting_at(drive(), port) };
            get_tags_in_window(all[port].tags, port, 0, all[port].items);
        }
        return all;
    }

    //! One step toward having the same sequence number at the head of every port.
    void align(synchroniser& ports)
    {
        const std::vector<uint64_t> drops = ports.align(waiting());
        for (size_t port = 0; port < drops.size(); ++port) {
            if (drops[port] > 0 && !ports.has_number(port) && nitems_read(port) == 0) {
                d_logger->warn("waiting for a tag with a sequence number on input {}", port);
            }
            discard(drive(), port, drops[port]);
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
    sequence_number lowest_number(size_t items)
    {
        sequence_number lowest;
        for (int port = 0; port < d_info.num_antennas; ++port) {
            get_tags_in_window(d_tags, port, 0, items);
            for (const gr::tag_t& tag : d_tags) {
                if (const auto number = whole_number_in(tag);
                    number && (!lowest || number < lowest)) {
                    lowest = number;
                }
            }
        }
        return lowest;
    }

    size_t before_launch(size_t offered) override
    {
        if (d_synchroniser) {
            if (!d_synchroniser->failure().empty()) {
                throw std::runtime_error(d_synchroniser->failure());
            }
            // This is 0 only if a gap has arrived since general_work() looked.
            offered = d_synchroniser->is_aligned()
                          ? std::min<uint64_t>(offered, d_synchroniser->count_agreeing(waiting()))
                          : 0;
        }
        if (!std::exchange(d_begun, true)) {
            d_sequence = d_synchroniser ? d_synchroniser->number_of(0) : lowest_number(offered);
            if (d_writer) {
                d_writer->begin_integration(d_sequence);
            }
        }
        return offered;
    }

    void after_launch(size_t outputs, const void* results) override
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
    std::vector<gr::tag_t> d_tags;
    std::optional<synchroniser> d_synchroniser;
    sequence_number d_sequence;  //!< Of the current integration
    uint64_t d_integrations = 0; //!< That the synchroniser has numbered
    bool d_begun = false;
};

} // namespace

auto xengine::make(const visibility_info& info, const std::string& sample_format, bool synchronise,
                   bool send, const std::optional<std::string>& file_base, double rollover_size_mb,
                   const std::string& device, int max_batch) -> sptr
{
    const ops::sample_format format = ops::parse_sample_format(sample_format);
    auto made = drive_op<ops::xengine>(block_name, device, max_batch,
                                       ops::array_shape{ info.num_antennas, info.num_polarizations,
                                                         info.num_channels, info.integration,
                                                         format, info.full_matrix, true });
    // Last, so that a block that is refused makes no file.
    auto writer = driver::naming_errors(block_name, [&] {
        return file_base ? std::make_unique<files::visibility_writer>(
                               *file_base, info, rollover_size_mb, files::earlier::replace_own_kind)
                         : nullptr;
    });
    return gnuradio::make_block_sptr<xengine_impl>(std::move(made), info, scale_of(format),
                                                   synchronise, send, std::move(writer));
}

} // namespace gr::cldsp::compat

// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/xengine.h"
#include "blocks/arrays/array_tags.h"
#include "blocks/arrays/losses.h"
#include "blocks/arrays/upstream.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/xengine.h>

namespace gr::cldsp {

namespace {

class xengine_impl : public xengine
{
public:
    xengine_impl(std::unique_ptr<runner> made, const ops::array_shape& array)
        : xengine(std::move(made)),
          d_channels(array.channels),
          d_integration(array.integration),
          d_losses(array.antennas, array.polarizations, array.format == ops::sample_format::ci4,
                   array.full_matrix)
    {
        set_tag_propagation_policy(TPP_DONT); // By rate, a tag would land on some channel or other.
    }

    int integration() const override { return int(d_integration); }

    bool uses_tensor_cores() const override
    {
        return get_runner().with_op<ops::xengine>(
            [](ops::xengine& op) { return op.uses_tensor_cores(); });
    }

    bool start() override
    {
        d_losses.clear();
        return block::start();
    }

private:
    void after_launch(launch& last) override
    {
        for (uint64_t item = last.first_output; item < last.first_output + last.outputs;
             item += d_channels) {
            add_tag(last, 0, item, d_key, pmt::from_uint64(item / d_channels * d_integration),
                    alias_pmt());
        }
        pass_tags(last);
        count_losses(last);
    }

    void pass_tags(launch& last)
    {
        for (gr::tag_t& tag : tags_in(last, 0, last.inputs)) {
            const uint64_t spectrum =
                std::exchange(tag.offset, tag.offset / d_integration * d_channels);
            add_tag(last, 0, tag);
            if (pmt::eq(tag.key, d_time_key)) {
                add_tag(last, 0, tag.offset, pmt::intern(timed_tag),
                        pmt::make_tuple(pmt::from_uint64(spectrum), tag.value), alias_pmt());
            }
        }
    }

    void count_losses(launch& last)
    {
        for (int port = 0; port < int(last.port_count()); ++port) {
            for (const gr::tag_t& tag : tags_in(last, port, last.inputs)) {
                if (pmt::eq(tag.key, d_filled_key)) {
                    d_losses.add(port, double(tag.offset),
                                 real_in(tag.value).value_or(0) /
                                     upstream_facts(*this, port).aligner_items);
                } else if (pmt::eq(tag.key, d_aligned_key)) {
                    d_losses.cut(port, double(tag.offset));
                }
            }
        }
        const uint64_t end = last.first_input + last.inputs;
        for (uint64_t result = last.first_input / d_integration; result < end / d_integration;
             ++result) {
            const std::vector<float> counts = d_losses.counts(double(result * d_integration),
                                                              double((result + 1) * d_integration));
            if (!counts.empty()) {
                add_tag(last, 0, result * d_channels, pmt::intern(counts_tag),
                        pmt::init_f32vector(counts.size(), counts), alias_pmt());
            }
        }
    }

    const pmt::pmt_t d_key = pmt::intern(first_sample_tag);
    const pmt::pmt_t d_time_key = pmt::intern(time_tag);
    const pmt::pmt_t d_filled_key = pmt::intern(filled_tag);
    const pmt::pmt_t d_aligned_key = pmt::intern(aligned_tag);
    const uint64_t d_channels;
    const uint64_t d_integration;
    losses d_losses;
};

} // namespace

auto xengine::make(int num_antennas, int num_polarizations, int num_channels, int integration,
                   const std::string& sample_format, bool full_matrix, const std::string& device,
                   int max_batch) -> sptr
{
    const ops::array_shape array{
        num_antennas,
        num_polarizations,
        num_channels,
        integration,
        runner::naming_errors("xengine", [&] { return ops::parse_sample_format(sample_format); }),
        full_matrix
    };
    return gnuradio::make_block_sptr<xengine_impl>(
        make_runner<ops::xengine>("xengine", device, max_batch, array), array);
}

} // namespace gr::cldsp

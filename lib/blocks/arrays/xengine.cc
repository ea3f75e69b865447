// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/xengine.h"
#include "blocks/arrays/array_tags.h"
#include "driver/driver.h"

#include <gnuradio/cldsp/xengine.h>

namespace gr::cldsp {

namespace {

class xengine_impl : public xengine
{
public:
    xengine_impl(std::unique_ptr<driver> made, uint64_t channels, uint64_t integration)
        : xengine(std::move(made)), d_channels(channels), d_integration(integration)
    {
        set_tag_propagation_policy(TPP_DONT); // By rate, a tag would land on some channel or other.
    }

    bool uses_tensor_cores() const override
    {
        return drive().with_op<ops::xengine>(
            [](ops::xengine& op) { return op.uses_tensor_cores(); });
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override
    {
        const uint64_t first = nitems_read(0);
        const int made =
            block::general_work(noutput_items, ninput_items, input_items, output_items);
        std::vector<gr::tag_t> tags;
        get_tags_in_range(tags, 0, first, nitems_read(0));
        for (gr::tag_t& tag : tags) {
            tag.offset = tag.offset / d_integration * d_channels;
            add_item_tag(0, tag);
        }
        return made;
    }

private:
    void after_launch(size_t outputs, const void* /*results*/) override
    {
        const uint64_t first = drive().items_made();
        for (uint64_t item = first; item < first + outputs; item += d_channels) {
            add_item_tag(0, item, d_key, pmt::from_uint64(item / d_channels * d_integration),
                         alias_pmt());
        }
    }

    const pmt::pmt_t d_key = pmt::intern(first_sample_tag);
    const uint64_t d_channels;
    const uint64_t d_integration;
};

} // namespace

auto xengine::make(int num_antennas, int num_polarizations, int num_channels, int integration,
                   const std::string& sample_format, bool full_matrix, const std::string& device,
                   int max_batch) -> sptr
{
    auto made = driver::make("xengine", device, max_batch, [&](const opencl::queue& queue) {
        return std::make_unique<ops::xengine>(
            queue, ops::array_shape{ num_antennas, num_polarizations, num_channels, integration,
                                     ops::parse_sample_format(sample_format), full_matrix });
    });
    return gnuradio::make_block_sptr<xengine_impl>(std::move(made), num_channels, integration);
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/beamformer.h"

#include "blocks/op_block.h"

#include <gnuradio/cldsp/beamformer.h>

namespace gr::cldsp {

namespace {

class beamformer_impl : public op_block<beamformer, ops::beamformer>
{
public:
    beamformer_impl(const ops::beams_design& design, const std::string& device, int max_batch)
        : op_block("beamformer", device, max_batch, design)
    {
        set_tag_propagation_policy(TPP_DONT); // Each antenna's would be there, many times over.
    }

    void set_weights(const std::vector<gr_complex>& w) override
    {
        with_op([&](ops::beamformer& op) { op.set_weights(w); });
    }

    std::vector<size_t> weights_shape() const override
    {
        return with_op([](const ops::beamformer& op) { return op.weights_shape(); });
    }

private:
    void after_launch(launch& last) override
    {
        for (gr::tag_t& tag : tags_in(last, 0, last.inputs)) {
            tag.offset /= relative_rate_d();
            for (int port = 0; port < output_signature()->max_streams(); ++port) {
                add_tag(last, port, tag);
            }
        }
    }
};

} // namespace

auto beamformer::make(int num_antennas, int num_polarizations, int num_channels, int num_beams,
                      int integration, const std::string& sample_format, const std::string& device,
                      int max_batch) -> sptr
{
    const auto format = runner::naming_errors(
        "beamformer", [&] { return ops::parse_sample_format(sample_format); });
    return gnuradio::make_block_sptr<beamformer_impl>(
        ops::beams_design{ num_antennas, num_polarizations, num_channels, num_beams, integration,
                           format },
        device, max_batch);
}

} // namespace gr::cldsp

// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/costas_design.h"

#include <gnuradio/cldsp/costas_loop_cc.h>

namespace gr::cldsp {

namespace {

class costas_impl : public carrier_block<costas_loop_cc, costas_design>
{
public:
    costas_impl(float bandwidth, unsigned order, bool soft, const std::string& device,
                int max_batch)
        : carrier_block("costas_loop_cc", device, max_batch, bandwidth, costas_design(order, soft))
    {
        listen("noise", [this](const pmt::pmt_t& decibels) {
            const float power = std::pow(10.0F, float(pmt::to_double(decibels)) / 10);
            retune([&](costas_design& next) {
                next.more[0] = float(ops::positive("the noise power", power));
            });
        });
    }

    float error() const override { return state(costas_design::error); }

private:
    size_t before_launch(launch& next) override
    {
        pass_cues(next, [&](const gr::tag_t& tag) {
            return pmt::eqv(tag.key, d_estimate_key)
                       ? std::optional(
                             ops::loop::cue{ 0, within_a_turn(float(pmt::to_double(tag.value))) })
                       : std::nullopt;
        });
        return next.inputs;
    }

    const pmt::pmt_t d_estimate_key = pmt::intern("phase_est");
};

} // namespace

auto costas_loop_cc::make(float loop_bw, unsigned order, bool use_snr, const std::string& device,
                          int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<costas_impl>(loop_bw, order, use_snr, device, max_batch);
}

} // namespace gr::cldsp

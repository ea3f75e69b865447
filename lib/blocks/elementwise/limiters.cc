// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"
#include "ops/elementwise/window_peak.h"

#include <gnuradio/cldsp/feedforward_agc_cc.h>
#include <gnuradio/cldsp/rail_ff.h>

namespace gr::cldsp {

namespace {

class rail_impl : public adjustable_block<rail_ff, cl_float2>
{
public:
    using adjustable_block::adjustable_block;

    float lo() const override { return constant().s[0]; }
    float hi() const override { return constant().s[1]; }

    void set_lo(float lo) override
    {
        adjust([&](cl_float2& limits) { limits.s[0] = lo; });
    }
    void set_hi(float hi) override
    {
        adjust([&](cl_float2& limits) { limits.s[1] = hi; });
    }
};

} // namespace

auto rail_ff::make(float lo, float hi, const std::string& device, int max_batch) -> sptr
{
    const ops::formula what{ "railed", ops::formula::map, ops::type_of<float>, ops::type_of<float>,
                             ops::type_of<gr_complex> };
    return gnuradio::make_block_sptr<rail_impl>("rail_ff", what, 1, device, max_batch,
                                                cl_float2{ { lo, hi } });
}

auto feedforward_agc_cc::make(int nsamples, float reference, const std::string& device,
                              int max_batch) -> sptr
{
    return make_plain_block<feedforward_agc_cc>(make_runner<ops::window_peak>(
        "feedforward_agc_cc", device, max_batch, nsamples, reference));
}

} // namespace gr::cldsp
